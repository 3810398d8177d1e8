import {spawnSync} from 'node:child_process';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {diffFiles} from '../../src/git/diff.js';
import {snapshot} from '../../src/git/snapshot.js';
import {createWorkspace} from '../../src/git/workspace.js';
import {type Files, makeWorld, writeFiles} from '../support/world.js';

export type World = ReturnType<typeof makeWorld>;
export type Repo = ReturnType<World['repoAt']>;

export const BRANCH = 'agent/task';

export const read = (...parts: string[]) => readFileSync(join(...parts), 'utf8');

/** True when a system package is absent and its tests may be skipped, which they never are in CI. */
export const lacks = (program: string) =>
  process.env.CI !== 'true' && spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0;

export function shop(files?: Files) {
  const world = makeWorld();
  const repo = world.makeRepo(files);
  return {world, repo, scope: world.scope(repo)};
}

/** A run with a workspace at the repository's HEAD. */
export async function startRun(world: World, repo: Repo, {inPlace = false, ...more} = {}) {
  const scope = world.scope(repo, more);
  const base = repo.git('rev-parse', 'HEAD');
  const create = () => createWorkspace(scope, base, {inPlace, branch: BRANCH});
  const workspace = await create();
  const look = () => snapshot(scope, workspace);
  const changes = async () =>
    (await diffFiles(scope, base, (await look()).tree)).map(file => `${file.status} ${file.path}`);
  return {scope, base, workspace, agent: world.repoAt(workspace.dir), create, look, changes};
}

export async function running(files?: Files, options = {}) {
  const {world, repo} = shop(files);
  return {world, repo, ...(await startRun(world, repo, options))};
}

/** A bare `origin` that holds the repository's branches. */
export function addOrigin(world: World, repo: Repo) {
  const origin = world.repoAt(join(world.root, 'origin.git'));
  repo.git('clone', '-q', '--bare', '.', origin.dir);
  repo.git('remote', 'add', 'origin', origin.dir);
  repo.git('fetch', '-q');
  return origin;
}

export function clone(world: World, from: Repo, name: string, ...flags: string[]) {
  from.git('clone', '-q', ...flags, `file://${from.dir}`, join(world.root, name));
  return world.repoAt(join(world.root, name));
}

/** Everything of the user's that a run must leave as it was. */
export const usersState = (repo: Repo) => ({
  index: readFileSync(repo.git('rev-parse', '--path-format=absolute', '--git-path', 'index')).toString('base64'),
  status: repo.git('--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--show-stash'),
  refs: repo.git('for-each-ref', 'refs/heads', 'refs/remotes', 'refs/tags', 'refs/stash'),
  config: repo.git('config', '--local', '--list'),
});

/** An environment whose `git` is a shell script that runs `lines` before the real one. */
export function wrapGit(world: World, lines: string) {
  const real = spawnSync('sh', ['-c', 'command -v git']).stdout.toString().trim();
  writeFiles(world.root, {'bin/git': `#!/bin/sh\n${lines}\nexec ${real} "$@"\n`});
  return {...world.env, PATH: `${join(world.root, 'bin')}:${world.env.PATH}`};
}

/** The tree of HEAD with these files written. The checkout is as it was afterwards. */
export function treeWith(repo: Repo, files: Files) {
  const commit = repo.commit(files);
  repo.git('reset', '-q', '--hard', 'HEAD^');
  return repo.git('rev-parse', `${commit}^{tree}`);
}
