import {expect, test} from 'vitest';
import {fetchBase} from '../../src/git/base.js';
import {landedAmong} from '../../src/git/landed.js';
import {addOrigin, clone, shop} from './support.js';

test('merged, rebased and squashed branches have landed, also after their lines changed again', async () => {
  const {world, repo, scope} = shop();
  const base = repo.git('rev-parse', 'HEAD');
  const tips = ['merged', 'rebased', 'squashed', 'amended', 'partly', 'extended', 'open'].map(id => {
    repo.git('switch', '-qc', id, base);
    repo.commit({[id]: 'one\n'});
    return {id, branch: id, base, commit: repo.commit({[id]: 'one\ntwo\n'})};
  });
  repo.git('switch', '-q', 'main');
  const other = clone(world, addOrigin(world, repo), 'other');
  const all = [
    ...tips,
    {id: 'empty', branch: 'empty', base, commit: base},
    {id: 'collected', branch: 'x', base, commit: '1'.repeat(40)},
  ];
  other.commit({'moved-on': 'x'});
  other.git('merge', '-q', '--no-edit', 'origin/merged', 'origin/extended');
  other.git('cherry-pick', 'origin/rebased^', 'origin/rebased', 'origin/partly^');
  other.commit({squashed: 'one\ntwo\n'});
  other.commit({amended: 'one\ntwo\n', 'CHANGES.md': 'x'});
  other.commit({rebased: 'later\n', squashed: 'later\n'});
  other.git('push', '-q');
  repo.git('switch', '-q', 'extended');
  repo.commit({more: 'by the user'});
  repo.git('branch', '-D', 'squashed');
  expect(await landedAmong(scope, 'main', all)).toEqual([]);
  await fetchBase(scope);
  expect(await landedAmong(scope, 'main', all)).toEqual(['merged', 'rebased', 'squashed', 'amended']);
});

test('a merge into the local base branch counts', async () => {
  const {repo, scope} = shop();
  const base = repo.git('rev-parse', 'HEAD');
  const commit = repo.commit({'a.txt': 'a'});
  expect(await landedAmong(scope, 'main', [{id: 'a', branch: 'deleted', base, commit}])).toEqual(['a']);
});
