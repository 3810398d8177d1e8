import {existsSync, rmSync} from 'node:fs';
import {createServer} from 'node:http';
import type {AddressInfo} from 'node:net';
import {join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {baseAt, defaultBranch, fetchBase, previewBase} from '../../src/git/base.js';
import {addOrigin, clone, shop, usersState} from './support.js';

/** A scripted git server on loopback that gives every request this status, or no answer at all. */
async function scriptedServer(status?: number) {
  const server = createServer((_, response) => status && response.writeHead(status).end());
  await new Promise<void>(done => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}/shop.git`;
}

function withTrunk() {
  const {world, repo, scope} = shop();
  repo.git('branch', 'trunk');
  const origin = addOrigin(world, repo);
  origin.git('symbolic-ref', 'HEAD', 'refs/heads/trunk');
  const other = clone(world, origin, 'other');
  const fresh = other.commit({'new.txt': 'new\n'});
  other.git('tag', 'v1');
  other.git('push', '-q', '--tags', 'origin', 'trunk');
  return {world, repo, scope, origin, other, fresh};
}

test("the remote's default branch wins over an old main, and nothing of the user's changes", async () => {
  const {repo, scope, fresh} = withTrunk();
  repo.git('checkout', '-q', '--detach');
  rmSync(join(repo.dir, '.git/FETCH_HEAD'));
  const before = usersState(repo);
  const base = await fetchBase(scope);
  expect(base).toEqual({branch: 'trunk', commit: fresh, tree: repo.git('rev-parse', `${fresh}^{tree}`)});
  expect(usersState(repo)).toEqual(before);
  expect(existsSync(join(repo.dir, '.git/FETCH_HEAD'))).toBe(false);
});

test('a stale origin/HEAD loses too, and what the remote said is remembered offline', async () => {
  const {repo, scope, origin} = withTrunk();
  repo.git('remote', 'set-head', 'origin', 'main');
  expect(await defaultBranch(scope)).toBe('trunk');
  rmSync(origin.dir, {recursive: true});
  expect(await defaultBranch(scope)).toBe('trunk');
  expect(await previewBase(scope, {})).toMatchObject({branch: 'trunk', name: 'origin/trunk'});
});

test('runs fetch at once, past a lock that a killed one left, and follow a forced push', async () => {
  const {world, repo, scope, other, fresh} = withTrunk();
  repo.write({'.git/refs/harness/remotes/origin/trunk.lock': ''});
  const bases = await Promise.all(['a', 'b', 'c', 'd'].map(runId => fetchBase(world.scope(repo, {runId}))));
  expect(bases.map(base => base.commit)).toEqual([fresh, fresh, fresh, fresh]);
  other.git('commit', '-q', '--amend', '-m', 'Reworded');
  other.git('push', '-qf', 'origin', 'trunk');
  expect((await fetchBase(scope)).commit).toBe(other.git('rev-parse', 'HEAD'));
});

test('a base branch may give way to one beneath its name', async () => {
  const {scope, other, fresh} = withTrunk();
  other.git('push', '-q', 'origin', 'HEAD:refs/heads/release');
  await fetchBase(scope, 'release');
  other.git('push', '-q', 'origin', ':release');
  other.git('push', '-q', 'origin', 'HEAD:refs/heads/release/1');
  expect(await fetchBase({...scope, project: {base_branch: 'release/1'}})).toMatchObject({
    branch: 'release/1',
    commit: fresh,
  });
});

test('the local branch serves when there is no remote, or the remote is empty or lacks it', async () => {
  const {repo, scope} = shop();
  const commit = repo.git('rev-parse', 'HEAD');
  repo.git('switch', '-qc', 'feature');
  const feature = repo.commit({'a.txt': 'a'});
  expect(await fetchBase(scope)).toMatchObject({branch: 'main', commit});
  await expect(fetchBase(scope, 'nope')).rejects.toMatchObject({code: 'no-base-branch'});
  repo.git('init', '-q', '--bare', '-b', 'unused', '../origin.git');
  repo.git('remote', 'add', 'origin', '../origin.git');
  expect(await fetchBase(scope)).toMatchObject({branch: 'main', commit});
  repo.git('push', '-q', 'origin', 'feature:main');
  expect(await fetchBase(scope)).toMatchObject({branch: 'main', commit: feature});
  expect(await fetchBase(scope, 'feature')).toMatchObject({branch: 'feature', commit: feature});
  await expect(fetchBase(scope, 'nope')).rejects.toMatchObject({code: 'fetch-failed', class: 'unrecoverable'});
});

test('a remote folder that is missing is reported, and not tried again', async () => {
  const {world, repo, scope} = shop();
  repo.git('remote', 'add', 'origin', join(world.root, 'gone'));
  await expect(fetchBase(scope)).rejects.toMatchObject({
    code: 'fetch-failed',
    class: 'unrecoverable',
    message: expect.stringContaining('does not appear to be a git repository'),
  });
});

test.each([
  [503, 'transient'],
  [401, 'unrecoverable'],
  [403, 'unrecoverable'],
  [404, 'unrecoverable'],
])('status %i from the remote is %s, and no password is shown', async (status, kind) => {
  const {repo, scope} = shop();
  repo.git('remote', 'add', 'origin', `http://me:hunter2@${await scriptedServer(status)}`);
  const error = await fetchBase(scope).catch(error => error);
  expect(error).toMatchObject({code: 'fetch-failed', class: kind});
  expect(error.message).not.toContain('hunter2');
});

test('a remote that never answers times out', async () => {
  const {repo, scope} = shop();
  repo.git('remote', 'add', 'origin', `http://${await scriptedServer()}`);
  const policy = {...scope.policy, recovery: {...scope.policy.recovery, git_timeout: '300ms'}};
  await expect(fetchBase({...scope, policy})).rejects.toMatchObject({
    class: 'transient',
    message: expect.stringContaining('in time'),
  });
});

test('a preview counts the commits that a run will not see', async () => {
  const {world, repo, scope} = shop();
  addOrigin(world, repo);
  const pushed = repo.git('rev-parse', 'HEAD');
  const first = repo.commit({'a.txt': 'a'});
  repo.git('tag', '-am', 'One', 'v1');
  repo.commit({'b.txt': 'b'});
  expect(await previewBase(scope, {})).toEqual({branch: 'main', name: 'origin/main', commit: pushed, unseen: 2});
  expect(await previewBase(scope, {ref: 'v1'})).toEqual({branch: 'main', name: 'v1', commit: first, unseen: 1});
  expect(await baseAt(scope, first)).toMatchObject({branch: 'main', commit: first});
  for (const ref of ['nope', '--all', 'HEAD^{tree}', '^HEAD']) {
    await expect(previewBase(scope, {ref})).rejects.toMatchObject({code: 'bad-base', badInput: true});
  }
  await expect(previewBase(scope, {branch: 'ma*'})).rejects.toMatchObject({code: 'no-base-branch'});
});
