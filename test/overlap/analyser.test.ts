import {existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import validate from '../../src/core/generated/validate-Overlap.js';
import {createAnalyser, type Subject, subjectsOfBranches} from '../../src/overlap/analyser.js';
import type {Files} from '../support/world.js';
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

test('a chain is no overlap, and lands from the bottom up', async () => {
  const {branch, draft, onMain, analyse} = makeShop();
  const bottom = branch('bottom', {'a.txt': text('a', {3: 'bottom'})});
  const top = {...draft('top', {'a.txt': text('a', {3: 'top'})}, 'bottom'), createdAt: 0};
  const apart = draft('apart', {'b.txt': 'apart\n'});
  expect(await analyse(...onMain(top, bottom, apart))).toMatchObject({pairs: [], order: ['bottom', 'top', 'apart']});
});

test('compares each subject with its base as that moves', async () => {
  const {repo, place, draft, onMain} = makeShop();
  const analyser = createAnalyser(place);
  const subjects = [draft('clash', {'a.txt': text('a', {3: 'clash'})}), draft('fine', {'b.txt': 'fine\n'})];
  expect((await analyser.analyse(onMain(...subjects))).bases).toEqual([]);
  repo.commit({'a.txt': text('a', {3: 'landed'})});
  repo.commit({'c.txt': 'more\n'});
  expect(await analyser.analyse(onMain(...subjects))).toMatchObject({
    bases: [
      {run: 'clash', branch: 'main', behind: 2, result: 'conflict', files: ['a.txt']},
      {run: 'fine', branch: 'main', behind: 2, result: 'clean', files: []},
    ],
    order: ['fine', 'clash'],
  });
});

test('what the base changed between two subjects can conflict, but is not a file that both changed', async () => {
  const {repo, draft, onMain, analyse} = makeShop();
  const near = draft('near', {'a.txt': text('a', {3: 'near'})});
  const far = draft('far', {'b.txt': text('b', {18: 'far'})});
  repo.commit({'a.txt': text('a', {3: 'landed'}), 'b.txt': text('b', {3: 'landed'})});
  const {pairs} = await analyse(...onMain(near, far, draft('late', {'c.txt': 'late\n'})));
  expect(pairs).toMatchObject([{a: 'near', b: 'late', result: 'conflict', files: ['a.txt']}]);
});

test('an update merges only what its edit can have changed, and a subject that left is forgotten', async () => {
  const {world, place, draft, analyse} = makeShop();
  const trace = join(world.root, 'trace');
  const analyser = createAnalyser({...place, env: {...place.env, GIT_TRACE: trace}});
  async function commandsFor(...subjects: Subject[]) {
    writeFileSync(trace, '');
    expect(await analyser.analyse(subjects)).toEqual(await analyse(...subjects));
    return [...readFileSync(trace, 'utf8').matchAll(/built-in: git ([\w-]+)/g)].map(([, command]) => command);
  }
  const one = draft('one', {'a.txt': text('a', {3: 'one'})});
  const two = draft('two', {'a.txt': text('a', {3: 'two'})});
  const edited = (files: Files) => ({...two, tree: draft('two', files).tree});
  await commandsFor(one, two);
  expect(await commandsFor(two, one)).toEqual([]);
  expect(await commandsFor(one, edited({'a.txt': text('a', {3: 'two'}), 'c.txt': 'c\n'}))).toEqual(['diff-tree']);
  expect(await commandsFor(one, edited({'a.txt': text('a', {9: 'two'})}))).toEqual(['diff-tree', 'merge-tree']);
  expect(await commandsFor(one)).toEqual([]);
  expect(await commandsFor(one, two)).toEqual(['diff-tree', 'merge-tree', 'cat-file']);
});

test('a subject that git cannot read hides no other, and is tried again', async () => {
  const {repo, place, branch, draft} = makeShop();
  const [one, two] = [branch('one', {'a.txt': 'one\n'}), branch('two', {'a.txt': 'two\n'})];
  const lost = draft('lost', {'a.txt': 'lost\n'});
  const blob = repo.git('rev-parse', 'lost:a.txt');
  const object = join(repo.dir, '.git/objects', blob.slice(0, 2), blob.slice(2));
  renameSync(object, `${object}.away`);
  const subjects = [
    {...one, id: 'no-commit', commit: 'f'.repeat(40)},
    {...one, id: 'no-tree', tree: 'f'.repeat(40)},
    {...one, id: 'option', commit: '--all'},
    {...one, id: 'tree-as-commit', commit: lost.tree ?? ''},
    {...one, baseBranch: {name: 'gone', tip: 'e'.repeat(40)}},
    two,
    lost,
  ];
  const analyser = createAnalyser(place);
  const overlap = await analyser.analyse(subjects);
  expect(overlap.pairs).toMatchObject([{a: 'one', b: 'two', result: 'conflict'}]);
  expect(overlap.order).toHaveLength(subjects.length);
  expect(overlap.unchecked?.map(({ids}) => ids.join())).toEqual(
    expect.arrayContaining(['no-commit', 'no-tree,two', 'option', 'tree-as-commit', 'one', 'one,lost', 'two,lost']),
  );
  renameSync(`${object}.away`, object);
  expect((await analyser.analyse(subjects)).pairs).toHaveLength(3);
});

test('runs no merge driver or filter, and leaves the repository as it was', async () => {
  const {world, repo, branch, draft, analyse} = makeShop({
    '.gitattributes': '* merge=mine filter=mine\n',
    'a.txt': text('a'),
  });
  const subjects = [branch('one', {'a.txt': text('a', {3: 'one'})}), draft('two', {'a.txt': text('a', {3: 'two'})})];
  const ran = join(world.root, 'ran');
  for (const where of ['--local', '--global']) {
    for (const key of ['merge.mine.driver', 'filter.mine.clean', 'filter.mine.smudge'])
      repo.git('config', where, key, `touch ${ran}`);
    repo.git('config', where, 'merge.renormalize', 'true');
  }
  const files = () =>
    readdirSync(world.root, {recursive: true, encoding: 'utf8'}).map(name => [
      name,
      statSync(join(world.root, name)).mtimeMs,
    ]);
  const before = files();
  expect((await analyse(...subjects)).pairs).toMatchObject([{result: 'conflict'}]);
  expect(files()).toEqual(before);
  repo.git('merge-tree', '--write-tree', 'one', 'two');
  expect(existsSync(ran), 'a plain trial merge runs them').toBe(true);
});

test.for([
  ['SHA-256 repository', ['init', '-q', '--object-format=sha256']],
  ['shallow clone', ['clone', '-q', '--depth=1', 'file://SHOP']],
  ['linked worktree', ['worktree', 'add', '-q', '--detach']],
] as const)('works in a %s', async ([, args]) => {
  const {world, repo} = makeShop();
  repo.commit({'b.txt': 'second\n'});
  const other = world.repoAt(join(world.root, 'other: é'));
  repo.git(...args.map(arg => arg.replace('SHOP', repo.dir)), other.dir);
  const start = other.commit({'c.txt': 'start\n'});
  const subjects = ['one', 'two'].map((id, createdAt) => ({
    id,
    createdAt,
    commit: start,
    tree: other.git('rev-parse', `${other.commit({'c.txt': `${id}\n`})}^{tree}`),
  }));
  const {pairs} = await createAnalyser({repo: other.dir, env: world.env}).analyse(subjects);
  expect(pairs).toMatchObject([{result: 'conflict', hunks: [{file: 'c.txt'}]}]);
});

test('branches are subjects under the names given', async () => {
  const {repo, place, branch} = makeShop();
  const {commit} = branch('feat/é', {'a.txt': 'one\n'});
  repo.git('tag', 'feat/é', 'main');
  const createdAt = Number(repo.git('log', '-1', '--format=%ct', commit)) * 1000;
  expect(await subjectsOfBranches(place, ['feat/é', commit.slice(0, 9), 'feat/é'])).toEqual([
    {id: 'feat/é', createdAt, commit},
    {id: commit.slice(0, 9), createdAt, commit},
  ]);
  for (const name of [
    'nope',
    '--all',
    '',
    'main\nmain',
    'main:a.txt',
    'main..feat/é',
    'main@{upstream}',
    'main@{99}',
  ]) {
    await expect(subjectsOfBranches(place, ['main', name]), name).rejects.toMatchObject({
      code: 'unknown-branch',
      badInput: true,
    });
  }
});
