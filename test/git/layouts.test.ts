import {spawnSync} from 'node:child_process';
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {fetchBase} from '../../src/git/base.js';
import {makeCommit, moveBranch} from '../../src/git/commit.js';
import {checkoutTree, makePrivateGitDir} from '../../src/git/private.js';
import {reclaimWorkspace} from '../../src/git/reclaim.js';
import {findRepo} from '../../src/git/repo.js';
import {applyChange} from '../../src/git/snapshot.js';
import {alignHead} from '../../src/git/workspace.js';
import {makeWorld} from '../support/world.js';
import {BRANCH, clone, type Repo, read, shop, startRun, treeWith, usersState, type World} from './support.js';

const FILES = {'src/a.txt': 'a\n', 'docs/b.txt': 'b\n'};

const addSubmodule = (outer: Repo, inner: Repo, path: string) => {
  outer.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', inner.dir, path);
  outer.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'update', '--init', '--recursive');
  outer.commit({});
};

const configured = (settings: Record<string, string>) => (_: World, repo: Repo) => {
  for (const setting of Object.entries(settings)) repo.git('config', ...setting);
  repo.git('update-index', '--force-write-index');
  return repo;
};

const initialised = (flag: string) => (world: World, repo: Repo) => {
  repo.git('init', '-q', flag, '../fresh');
  const fresh = world.repoAt(join(world.root, 'fresh'));
  fresh.commit(FILES);
  return fresh;
};

// Git has had this ref format since 2.45.
const hasReftable = spawnSync('git', ['init', '-h'], {env: {PATH: process.env.PATH}}).stdout.includes('ref-format');

const LAYOUTS: Record<string, (world: World, repo: Repo) => Repo> = {
  'an odd path': world => world.makeRepo(FILES, `商店 "a" 'b' $c\nd`),
  'a linked worktree': (world, repo) => {
    repo.git('worktree', 'add', '-q', '../linked');
    return world.repoAt(join(world.root, 'linked'));
  },
  'a worktree of a bare repository': (world, repo) => {
    clone(world, repo, 'bare.git', '--bare').git('worktree', 'add', '-q', '../linked', 'main');
    return world.repoAt(join(world.root, 'linked'));
  },
  'a submodule': (world, repo) => {
    addSubmodule(world.makeRepo({}, 'outer'), repo, 'inner');
    return world.repoAt(join(world.root, 'outer/inner'));
  },
  'a sparse checkout': (_, repo) => {
    repo.git('sparse-checkout', 'set', '--sparse-index', 'src');
    return repo;
  },
  'a shallow clone': (world, repo) => {
    repo.commit({});
    return clone(world, repo, 'shallow', '--depth=1');
  },
  'a sparse partial clone': (world, repo) => {
    repo.git('config', 'uploadpack.allowFilter', 'true');
    return clone(world, repo, 'partial', '--filter=blob:none', '--sparse');
  },
  'SHA-256': initialised('--object-format=sha256'),
  ...(hasReftable && {reftable: initialised('--ref-format=reftable')}),
  'a separate git directory': initialised('--separate-git-dir=../elsewhere'),
  autocrlf: configured({'core.autocrlf': 'true', 'core.safecrlf': 'true'}),
  'a split index and other speed-ups': configured({
    'core.splitIndex': 'true',
    'feature.manyFiles': 'true',
    'core.ignoreStat': 'true',
  }),
  'no bare repositories allowed': (_, repo) => {
    repo.git('config', '--global', 'safe.bareRepository', 'explicit');
    return repo;
  },
};

test.each(Object.keys(LAYOUTS))('a run goes from base to branch in %s', async name => {
  const world = makeWorld();
  const repo = LAYOUTS[name]?.(world, world.makeRepo(FILES)) as Repo;
  const before = usersState(repo);
  expect((await findRepo(repo.dir, world.env)).root).toBe(repo.dir);
  const {commit: base} = await fetchBase(world.scope(repo));
  const {scope, workspace, agent, look, changes} = await startRun(world, repo);
  expect(read(workspace.dir, 'docs/b.txt').trim()).toBe('b');
  agent.write({'src/a.txt': 'A\n', 'docs/new.txt': 'new\n'});
  expect(await changes()).toEqual(['added docs/new.txt', 'modified src/a.txt']);
  const {tree} = await look();

  const gate = {dir: join(world.root, 'gate'), index: join(world.root, 'gate.index')};
  await checkoutTree(scope, gate, tree);
  await makePrivateGitDir(scope, join(gate.dir, '.git'), base);
  world.repoAt(gate.dir).git('read-tree', tree);
  expect(world.repoAt(gate.dir).git('status', '-s')).toBe('A  docs/new.txt\nM  src/a.txt');
  expect(world.repoAt(gate.dir).git('log', '--format=%H')).toBe(repo.git('log', '--format=%H'));

  const commit = await makeCommit(scope, {tree, parents: [base], message: 'Work'});
  await alignHead(scope, workspace, commit);
  expect([agent.git('status', '-s'), (await look()).head]).toEqual(['', commit]);
  expect(await reclaimWorkspace(scope, workspace, {dryRun: false})).toMatchObject({removed: true});
  expect(usersState(repo)).toEqual(before);
  await moveBranch(scope, workspace, BRANCH, commit, undefined);
  expect(repo.git('show', `${BRANCH}:src/a.txt`)).toBe('A');
});

function withSubmodules() {
  const {world, repo} = shop();
  const lib = world.makeRepo({'lib.txt': 'v1', '.gitignore': '*.o\n'}, 'lib');
  addSubmodule(lib, world.makeRepo({'deep.txt': 'deep'}, 'deep'), 'deep');
  addSubmodule(repo, lib, 'vendor/lib');
  addSubmodule(repo, world.makeRepo({'x.txt': 'x'}, 'unused'), 'unused');
  repo.git('submodule', '-q', 'deinit', 'unused');
  return {world, repo, lib: world.repoAt(join(repo.dir, 'vendor/lib'))};
}

test.each([false, true])('submodules are there, and edits in them are reported (in place: %s)', async inPlace => {
  const {world, repo, lib} = withSubmodules();
  const before = usersState(lib);
  const {workspace, agent, look, changes} = await startRun(world, repo, {inPlace});
  expect(read(workspace.dir, 'vendor/lib/deep/deep.txt')).toBe('deep');
  agent.write({'vendor/lib/built.o': ''});
  expect([(await look()).nested, agent.git('status', '-s')]).toEqual([[], '']);
  expect(usersState(lib).refs).toEqual(before.refs);
  agent.write({'vendor/lib/deep/deep.txt': 'edited', 'unused/new.txt': 'x'});
  expect((await look()).nested).toEqual(['unused', 'vendor/lib']);
  expect(await changes()).toEqual([]);
});

test('a submodule follows its commit, and leaves with it', async () => {
  const {world, repo, lib} = withSubmodules();
  const {scope, workspace, look} = await startRun(world, repo);
  const first = (await look()).tree;
  lib.commit({'lib.txt': 'v2'});
  const second = treeWith(repo, {});
  await applyChange(scope, workspace, first, second);
  expect(read(workspace.dir, 'vendor/lib/lib.txt')).toBe('v2');
  repo.git('rm', '-q', '--cached', 'vendor/lib');
  const third = repo.git('write-tree');
  await applyChange(scope, workspace, second, third);
  expect(await look()).toMatchObject({tree: third, nested: []});
  expect(existsSync(join(workspace.dir, 'vendor/lib'))).toBe(false);
});
