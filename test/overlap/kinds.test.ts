import {chmodSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {LIMITS} from '../../src/core/limits.js';
import {createAnalyser} from '../../src/overlap/analyser.js';
import type {Files} from '../support/world.js';
import {makeShop, text} from './shop.js';

const START = {'a.txt': text('a'), 'old/x.txt': text('x'), 'old/y.txt': text('y'), 'logo.png': '\0logo'};
const EDIT = {'a.txt': text('a', {3: 'edited'})};
const RENAME = {'a.txt': null, 'b.txt': text('a')};

test.for<[string, Files, Files, string, string[], string?]>([
  ['a rename and an edit', RENAME, EDIT, 'same_files', ['a.txt']],
  [
    'two renames',
    RENAME,
    {'a.txt': null, 'c.txt': text('a')},
    'conflict',
    ['a.txt', 'b.txt', 'c.txt'],
    'rename/rename',
  ],
  ['a deletion and an edit', {'a.txt': null}, EDIT, 'conflict', ['a.txt'], 'a.txt (modify/delete)'],
  ['two deletions', {'a.txt': null}, {'a.txt': null}, 'same_files', ['a.txt']],
  ['the same edit twice', EDIT, EDIT, 'same_files', ['a.txt']],
  ['two binaries', {'logo.png': '\0one'}, {'logo.png': '\0two'}, 'conflict', ['logo.png'], 'logo.png (binary)'],
  ['a file and a folder of one name', {new: 'file\n'}, {'new/z.txt': 'z\n'}, 'conflict', ['new'], 'file/directory'],
  [
    'a moved folder and a new file in it',
    {old: null, 'new/x.txt': text('x'), 'new/y.txt': text('y')},
    {'old/z.txt': text('z')},
    'conflict',
    ['new/z.txt'],
    'directory rename suggested',
  ],
])('%s', async ([, one, two, result, files, detail]) => {
  const {branch, draft, analyse} = makeShop(START);
  const {pairs} = await analyse(branch('one', one), draft('two', two));
  expect(pairs).toEqual([
    {a: 'one', b: 'two', result, files, hunks: [], detail: detail && expect.stringContaining(detail)},
  ]);
});

test('a mode change merges with an edit, and a link in place of the file does not', async () => {
  const {repo, branch, analyse} = makeShop(START);
  const path = join(repo.dir, 'a.txt');
  const edit = branch('edit', EDIT);
  const mode = branch('mode', () => chmodSync(path, 0o755));
  const link = branch('link', () => {
    repo.write({'a.txt': null});
    symlinkSync('logo.png', path);
  });
  const {pairs} = await analyse(edit, mode, link);
  expect(pairs.map(({a, b, result}) => `${a} ${b} ${result}`)).toEqual([
    'edit mode same_files',
    'edit link conflict',
    'mode link conflict',
  ]);
});

test("follows the repository's attributes and rename settings", async () => {
  const {repo, branch, analyse} = makeShop({
    ...START,
    '.gitattributes': 'NEWS merge=union\n*.lock -merge\n',
    NEWS: '',
    'x.lock': text('x'),
  });
  repo.git('config', 'merge.directoryRenames', 'false');
  const {pairs} = await analyse(
    branch('one', {
      NEWS: 'one\n',
      'x.lock': text('x', {1: 'one'}),
      old: null,
      'new/x.txt': text('x'),
      'new/y.txt': text('y'),
    }),
    branch('two', {NEWS: 'two\n', 'x.lock': text('x', {20: 'two'}), 'old/z.txt': text('z')}),
  );
  expect(pairs).toMatchObject([{result: 'conflict', files: ['x.lock']}]);
});

test('unrelated histories conflict, and say why', async () => {
  const {repo, branch, analyse} = makeShop();
  const orphan = {id: 'orphan', createdAt: 0, commit: repo.git('commit-tree', '-m', 'Alone', 'main^{tree}')};
  const {pairs} = await analyse(orphan, branch('one', EDIT));
  expect(pairs).toMatchObject([
    {result: 'conflict', files: [], detail: expect.stringContaining('No history in common')},
  ]);
});

test('hunks survive CRLF, odd names and files that quote markers', async () => {
  const name = 'é "q" 修.txt';
  const version = (line: string) =>
    text('a', {1: '<<<<<<< quoted', 2: '=======', 3: '>>>>>>> quoted', 9: line}).replaceAll('\n', '\r\n');
  const {branch, analyse} = makeShop({[name]: version('start'), 'two\nlines': 'start\n'});
  const [one, two] = ['one', 'two'].map(id => branch(id, {[name]: version(id), 'two\nlines': `${id}\n`}));
  const {pairs} = await analyse(...[one, two].filter(each => each !== undefined));
  const hunk = {file: name, line: 9, text: '<<<<<<< one\none\n=======\ntwo\n>>>>>>> two'};
  expect(pairs).toMatchObject([{files: ['two\nlines', name], hunks: [hunk]}]);
});

test('hunks are masked before they are cut, and long lists are cut with a count', async () => {
  const {place, branch} = makeShop();
  const files = (word: string) =>
    Object.fromEntries(
      Array.from({length: LIMITS.overlapFiles + 3}, (_, index) => [
        `f${index}`,
        `${word.padEnd(LIMITS.overlapHunkChars - 4, ' ')}swordfish${' and more'.repeat(9000)}\n`,
      ]),
    );
  const analyser = createAnalyser(place, {mask: each => each.replaceAll('swordfish', '*')});
  const [pair] = (await analyser.analyse([branch('one', files('one')), branch('two', files('two'))])).pairs;
  expect(pair?.files).toHaveLength(LIMITS.overlapFiles);
  expect(pair?.moreFiles).toBe(3);
  expect(pair?.hunks).toHaveLength(LIMITS.overlapHunks);
  expect(pair?.hunks[9]?.text).toMatch(/^<{7} one\none +\* an… \[\d+ more characters cut]\n={7}\ntwo +\* an…/);
});

test('hunks hold no control sequences', async () => {
  const {branch, analyse} = makeShop();
  const {pairs} = await analyse(branch('one', {c: '\u001b[2Jone\n'}), branch('two', {c: 'two\n'}));
  expect(pairs[0]?.hunks[0]?.text).toBe('<<<<<<< one\none\n=======\ntwo\n>>>>>>> two');
});

test('each of several submodule conflicts is reported', async () => {
  const {repo, analyse} = makeShop();
  const [start, ...trees] = ['1', '2', '3', '4'].map(digit => {
    repo.git('update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},vendor`);
    return repo.git('write-tree');
  });
  const commit = repo.git('commit-tree', '-m', 'Add a submodule', `${start}`);
  const {pairs} = await analyse(...trees.map((tree, createdAt) => ({id: `run${createdAt}`, createdAt, commit, tree})));
  expect(pairs.map(({result, files}) => `${result} ${files}`)).toEqual(Array(3).fill('conflict vendor'));
});
