import {execFileSync} from 'node:child_process';
import {chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {readFileAt} from '../../src/git/diff.js';
import {applyChange, snapshot} from '../../src/git/snapshot.js';
import {read, running, shop, startRun, treeWith, usersState, wrapGit} from './support.js';

test('a snapshot holds every change but ignored files, and outlives gc', async () => {
  const {repo, scope, base, workspace, agent, look, changes} = await running({
    'a.txt': 'a\n',
    'b.txt': 'b\n',
    'run.sh': 'x\n',
    '.gitignore': '*.log\n',
  });
  const before = usersState(repo);
  agent.write({'a.txt': 'A\n', 'b.txt': null, '-n "q"\n*.txt': 'odd\n', 'out.log': 'noise'});
  chmodSync(join(workspace.dir, 'run.sh'), 0o755);
  symlinkSync('a.txt', join(workspace.dir, 'link'));
  expect(await changes()).toEqual([
    'added -n "q"\n*.txt',
    'modified a.txt',
    'deleted b.txt',
    'added link',
    'modified run.sh',
  ]);
  const first = await look();
  expect(first).toMatchObject({head: base, nested: []});
  agent.write({'a.txt': 'Z\n'});
  expect((await look()).tree).not.toBe(first.tree);
  expect(usersState(repo)).toEqual(before);
  repo.git('gc', '-q', '--prune=now');
  expect(await readFileAt(scope, first.tree, 'a.txt')).toBe('A\n');
  expect(repo.git('fsck', '--no-dangling')).toBe('');
});

test.skipIf(process.platform === 'darwin')('a name that is not UTF-8 keeps its bytes', async () => {
  const {repo, workspace, look} = await running();
  writeFileSync(Buffer.from(`${workspace.dir}/caf\xe9`, 'latin1'), 'x');
  expect(repo.git('ls-tree', '--name-only', (await look()).tree)).toContain('"caf\\351"');
});

test('files, folders, links and pipes may take each other’s place', async () => {
  const {workspace, agent, changes} = await running({
    file: '1',
    'folder/a': '2',
    'linked/a': '3',
    'target/a': 'other',
    pipe: '5',
  });
  agent.write({file: null, 'file/a': 'in', folder: null, linked: null, pipe: null});
  agent.write({folder: 'now a file'});
  symlinkSync('target', join(workspace.dir, 'linked'));
  execFileSync('mkfifo', [join(workspace.dir, 'pipe')]);
  expect(await changes()).toEqual([
    'deleted file',
    'added file/a',
    'added folder',
    'deleted folder/a',
    'added linked',
    'deleted linked/a',
    'deleted pipe',
  ]);
});

test('files that an earlier snapshot took in leave once they are ignored, but tracked ones stay', async () => {
  const {agent, changes} = await running({'dist/kept.js': 'x'});
  agent.write({'dist/out.js': 'y'});
  expect(await changes()).toEqual(['added dist/out.js']);
  agent.write({'.gitignore': 'dist\n'});
  expect(await changes()).toEqual(['added .gitignore']);
});

test('embedded repositories are named, and none of their settings is run', async () => {
  const {world, workspace, agent, look, changes} = await running({'was-file': 'x'});
  agent.write({'was-file': null});
  const mark = join(world.root, 'ran');
  for (const name of ['vendor/lib', 'was-file']) {
    const inner = world.repoAt(join(workspace.dir, name));
    agent.git('init', '-q', name);
    inner.commit({'x.txt': 'x'});
    inner.git('config', 'core.fsmonitor', `touch ${mark}`);
  }
  expect((await look()).nested).toEqual(['vendor/lib', 'was-file']);
  expect(await changes()).toEqual(['deleted was-file']);
  expect(existsSync(mark)).toBe(false);
});

test("the workspace's .git and git's own index are not believed", async () => {
  const {world, workspace, agent, changes} = await running({'a.txt': 'a\n'});
  agent.git('update-index', '--assume-unchanged', 'a.txt');
  agent.write({'a.txt': 'changed\n', '.git': `gitdir: ${world.makeRepo({}, 'other').dir}/.git\n`});
  expect(await changes()).toEqual(['modified a.txt']);
  expect(read(workspace.dir, '.git')).toBe(`gitdir: ${workspace.gitDir}\n`);
});

test('an unchanged workspace costs one process, and 5,000 new files three more', async () => {
  const {world, repo} = shop();
  const log = join(world.root, 'calls');
  const {agent, look, changes} = await startRun(world, repo, {env: wrapGit(world, `echo >>${log}`)});
  const processes = async () => {
    writeFileSync(log, '');
    await look();
    return read(log).length;
  };
  await look();
  expect(await processes()).toBe(1);
  agent.write(Object.fromEntries(Array.from({length: 5000}, (_, at) => [`many/${at}`, 'same'])));
  expect(await processes()).toBe(4);
  expect(await changes()).toHaveLength(5000);
});

test('snapshots take turns, and get past what a killed one left', async () => {
  const {world, repo, workspace, agent, look} = await running();
  agent.write({'a.txt': 'a'});
  const tree = treeWith(repo, {'a.txt': 'a'});
  writeFileSync(`${workspace.index}.lock`, '');
  repo.write({[`.git/refs/harness/testrun001/kept/${tree}.lock`]: ''});
  const all = await Promise.all([look(), look(), snapshot(world.scope(repo), workspace)]);
  expect(all.map(one => one.tree)).toEqual([tree, tree, tree]);
  rmSync(workspace.index);
  expect((await look()).tree).toBe(tree);
});

test("a deleted worktree is reported, and the user's work is as it was", async () => {
  const {world, repo} = shop({'a.txt': 'a'});
  repo.write({'a.txt': 'stashed'});
  repo.git('stash', '-q');
  repo.write({'staged.txt': 's'});
  repo.git('add', 'staged.txt');
  repo.write({'a.txt': 'unstaged'});
  const before = usersState(repo);
  const {workspace, look} = await startRun(world, repo);
  rmSync(workspace.dir, {recursive: true});
  await expect(look()).rejects.toMatchObject({code: 'worktree-missing'});
  mkdirSync(workspace.dir);
  await expect(look()).rejects.toMatchObject({code: 'worktree-missing'});
  expect(usersState(repo)).toEqual(before);
});

test('a change is applied around later edits, and applying it again adds no more markers', async () => {
  const {repo, scope, workspace, agent, look} = await running({'a.txt': 'a\n', 'b.txt': 'b\n', 'gone.txt': 'x\n'});
  const from = (await look()).tree;
  const to = treeWith(repo, {'a.txt': 'theirs\n', 'gone.txt': null, 'new/c.txt': 'c\n'});
  agent.write({'a.txt': 'ours\n', 'b.txt': 'edited\n'});
  const merge = await applyChange(scope, workspace, from, to);
  expect(merge).toEqual({tree: (await look()).tree, conflicts: ['a.txt']});
  expect(await applyChange(scope, workspace, from, to)).toEqual(merge);
  expect(read(workspace.dir, 'a.txt').match(/<{7}/g)).toHaveLength(1);
  expect([read(workspace.dir, 'b.txt'), read(workspace.dir, 'new/c.txt')]).toEqual(['edited\n', 'c\n']);
  expect(existsSync(join(workspace.dir, 'gone.txt'))).toBe(false);
});

test('a change that was cut short half way through a file is finished', async () => {
  const {world, repo, scope, workspace, look} = await running({'a.txt': 'a\n'});
  const from = (await look()).tree;
  const to = treeWith(repo, {'a.txt': 'whole line\n', 'b.txt': 'b\n'});
  const env = wrapGit(world, 'case "$*" in *read-tree*) printf who >a.txt; kill -9 $$;; esac');
  await expect(applyChange({...scope, env}, workspace, from, to)).rejects.toThrow();
  expect(await applyChange(scope, workspace, from, to)).toEqual({tree: to, conflicts: []});
  expect(read(workspace.dir, 'a.txt')).toBe('whole line\n');
});

test('a change never writes over an embedded repository', async () => {
  const {repo, scope, workspace, agent, look} = await running();
  agent.git('init', '-q', 'lib');
  const change = applyChange(scope, workspace, (await look()).tree, treeWith(repo, {lib: 'a file'}));
  await expect(change).rejects.toMatchObject({code: 'file-in-the-way'});
  expect(existsSync(join(workspace.dir, 'lib/.git'))).toBe(true);
});
