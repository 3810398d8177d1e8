import {expect, test} from 'vitest';
import validate from '../../src/core/generated/validate-Overlap.js';
import {makeShop, text} from './shop.js';

test('tells a conflict from a shared file, committed or not, and leaves other pairs out', async () => {
  const {branch, draft, analyse} = makeShop();
  const overlap = await analyse(
    branch('red', {'a.txt': text('a', {3: 'red'})}),
    draft('blue', {'a.txt': text('a', {3: 'blue'})}),
    draft('far', {'a.txt': text('a', {18: 'far'})}),
    branch('apart', {'b.txt': text('b', {3: 'apart'})}),
  );
  const hunk = {file: 'a.txt', line: 3, text: '<<<<<<< red\nred\n=======\nblue\n>>>>>>> blue'};
  expect(overlap.pairs).toEqual([
    {a: 'red', b: 'blue', result: 'conflict', files: ['a.txt'], hunks: [hunk]},
    {a: 'red', b: 'far', result: 'same_files', files: ['a.txt'], hunks: []},
    {a: 'blue', b: 'far', result: 'same_files', files: ['a.txt'], hunks: []},
  ]);
  expect(overlap.order).toEqual(['far', 'apart', 'red', 'blue']);
  expect(validate(overlap)).toBe(true);
});
