import {expect, test} from 'vitest';
import {diffFiles, diffText, readFileAt} from '../../src/git/diff.js';
import {isAncestor, mergeBase, mergeTrees} from '../../src/git/merge.js';
import {shop, treeWith} from './support.js';

const LINES = 'one\n\ntwo\nthree\nfour\nfive\n';

test('each kind of change is listed, whatever the names', async () => {
  const {repo, scope} = shop({'old.txt': LINES, 'gone.txt': 'x\n', 'edit.txt': 'a\n'});
  const odd = ':a "b"\t\né.txt';
  const to = repo.commit({
    'old.txt': null,
    'new.txt': LINES,
    'gone.txt': null,
    'edit.txt': 'b\nc\n',
    [odd]: 'y\n',
    'z.png': Buffer.of(0, 1),
  });
  expect(await diffFiles(scope, 'HEAD^', to)).toEqual([
    {path: odd, status: 'added', added: 1, removed: 0, binary: false},
    {path: 'edit.txt', status: 'modified', added: 2, removed: 1, binary: false},
    {path: 'gone.txt', status: 'deleted', added: 0, removed: 1, binary: false},
    {path: 'new.txt', from: 'old.txt', status: 'renamed', added: 0, removed: 0, binary: false},
    {path: 'z.png', status: 'added', added: 0, removed: 0, binary: true},
  ]);
});

test('neither attributes nor settings change or hide a diff', async () => {
  const {repo, scope} = shop({'a.txt': LINES, '.gitattributes': '* binary\n'});
  repo.commit({'a.txt': LINES.replace('two', '2')});
  const settings = {
    noprefix: 'true',
    external: 'false',
    suppressBlankEmpty: 'true',
    context: '0',
    mnemonicPrefix: 'true',
  };
  for (const [name, value] of Object.entries(settings)) repo.git('config', `diff.${name}`, value);
  repo.git('config', 'color.diff', 'always');
  const {patch} = await diffText({...scope, env: {...scope.env, GIT_DIFF_OPTS: '-u0'}}, 'HEAD^', 'HEAD', {
    maxBytes: 1000,
    context: 1,
  });
  expect(patch).toContain('--- a/a.txt\n+++ b/a.txt\n@@ -2,3 +2,3 @@ one\n \n-two\n+2\n three\n');
  expect(await diffFiles(scope, 'HEAD^', 'HEAD')).toMatchObject([{added: 1, binary: false}]);
});

test('a long diff is cut at a line, and paths are taken literally', async () => {
  const {repo, scope} = shop();
  repo.commit({'big.txt': 'a line of text\n'.repeat(100_000), '*.txt': 'star\n'});
  const {patch, cut} = await diffText(scope, 'HEAD^', 'HEAD', {maxBytes: 1000});
  expect([cut, patch.length <= 1000, patch.endsWith('+a line of text\n')]).toEqual([true, true, true]);
  expect(await diffText(scope, 'HEAD^', 'HEAD', {maxBytes: 1000, paths: ['*.txt']})).toEqual({
    cut: false,
    patch: expect.stringContaining('+star'),
  });
});

test('a file is read from a tree; an absent file is not an error, but an absent tree is', async () => {
  const {scope} = shop({'src/a b.ts': 'text\n'});
  expect(await readFileAt(scope, 'HEAD', 'src/a b.ts')).toBe('text\n');
  expect(await readFileAt(scope, 'HEAD', 'nope')).toBeUndefined();
  expect(await readFileAt(scope, 'HEAD', 'src')).toBeUndefined();
  await expect(readFileAt(scope, '1'.repeat(40), 'src')).rejects.toMatchObject({code: 'git-failed'});
});

test('trees merge three ways, with named markers and no merge driver', async () => {
  const {repo, scope} = shop({'a.txt': LINES, '.gitattributes': '* merge=mine\n'});
  repo.git('config', 'merge.mine.driver', 'true');
  const base = repo.git('rev-parse', 'HEAD^{tree}');
  const withEdit = (from: string, to: string) => treeWith(repo, {'a.txt': LINES.replace(from, to)});
  const ours = withEdit('one', '1');
  const clean = await mergeTrees(scope, {base, ours, theirs: withEdit('five', '5')});
  expect(clean).toEqual({tree: treeWith(repo, {'a.txt': '1\n\ntwo\nthree\nfour\n5\n'}), conflicts: []});
  const clash = await mergeTrees(scope, {base, ours, theirs: withEdit('one', 'uno')});
  expect(clash.conflicts).toEqual(['a.txt']);
  expect(await readFileAt(scope, clash.tree, 'a.txt')).toMatch(/^<{7} ours\S+\n1\n={7}\nuno\n>{7} theirs/);
});

test('ancestry is answered, and a missing commit is an error rather than a no', async () => {
  const {repo, scope} = shop();
  const first = repo.git('rev-parse', 'HEAD');
  const second = repo.commit({});
  const unrelated = repo.git('commit-tree', '-m', 'Root', 'HEAD^{tree}');
  expect([await isAncestor(scope, first, second), await isAncestor(scope, second, first)]).toEqual([true, false]);
  expect([await mergeBase(scope, first, second), await mergeBase(scope, first, unrelated)]).toEqual([first, undefined]);
  await expect(isAncestor(scope, '1'.repeat(40), first)).rejects.toMatchObject({code: 'git-failed'});
});
