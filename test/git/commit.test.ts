import {execFileSync} from 'node:child_process';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {usableBranchName} from '../../src/git/branch.js';
import {branchTip, keepTree, makeCommit, moveBranch} from '../../src/git/commit.js';
import {writeFiles} from '../support/world.js';
import {BRANCH, lacks, read, running, shop, startRun} from './support.js';

function drafting() {
  const made = shop();
  const [parent, tree] = made.repo.git('rev-parse', 'HEAD', 'HEAD^{tree}').split('\n') as [string, string];
  return {...made, parent, tree, draft: {tree, parents: [parent], message: '# 修复 --help\n\nWhy.'}};
}

test("a commit is the user's, with its message intact", async () => {
  const {repo, scope, parent, draft} = drafting();
  repo.git('config', 'i18n.commitEncoding', 'ISO-8859-1');
  const commit = await makeCommit(scope, draft);
  expect(repo.git('log', '-1', '--encoding=UTF-8', '--format=%an %P %B', commit)).toBe(
    `Test ${parent} ${draft.message}`,
  );
});

test('without an identity the error says how to set one, and work can still be saved', async () => {
  const {world, repo, scope, parent, tree, draft} = drafting();
  writeFiles(world.root, {'user/.gitconfig': '[user]\nuseConfigOnly\n[commit]\ngpgSign\n'});
  await expect(makeCommit(scope, draft)).rejects.toMatchObject({
    code: 'no-git-identity',
    next: expect.stringContaining('user.email'),
  });
  expect(await keepTree(scope, 'saved', tree, parent)).toBe(repo.git('rev-parse', 'refs/harness/testrun001/saved'));
});

test.skipIf(lacks('ssh-keygen'))('a commit is signed when git is set to sign (needs openssh-client)', async () => {
  const {world, repo, scope, draft} = drafting();
  const key = join(world.root, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], {env: world.env});
  writeFiles(world.root, {signers: `test@example.com ${read(`${key}.pub`)}`});
  const settings = {
    'commit.gpgsign': 'yes',
    'gpg.format': 'ssh',
    'user.signingKey': key,
    'gpg.ssh.allowedSignersFile': join(world.root, 'signers'),
  };
  for (const setting of Object.entries(settings)) repo.git('config', ...setting);
  expect(repo.git('log', '-1', '--format=%G?', await makeCommit(scope, draft))).toBe('G');
});

test.each([
  ['sleep 600', '300ms', 'signing-timeout'],
  ['echo no secret key >&2; exit 2', '1m', 'signing-failed'],
])('a signer that does `%s` stops the commit', async (script, sign_timeout, code) => {
  const {world, repo, scope, draft} = drafting();
  writeFiles(world.root, {signer: `#!/bin/sh\n${script}\n`});
  repo.git('config', 'commit.gpgsign', 'true');
  repo.git('config', 'gpg.program', join(world.root, 'signer'));
  const policy = {...scope.policy, recovery: {...scope.policy.recovery, sign_timeout}};
  await expect(makeCommit({...scope, policy}, draft)).rejects.toMatchObject({
    code,
    class: 'policy_block',
    message: expect.stringContaining('signing'),
  });
});

test('a branch moves once, from where it was left, and not under a checkout', async () => {
  const {repo, scope, base, workspace} = await running();
  const next = repo.commit({'a.txt': 'a'});
  const move = (to: string, from?: string) => moveBranch(scope, workspace, BRANCH, to, from);
  repo.write({[`.git/refs/heads/${BRANCH}.lock`]: ''});
  await move(base);
  await move(base);
  await expect(move(next)).rejects.toMatchObject({code: 'branch-moved'});
  repo.git('switch', '-q', BRANCH);
  await move(base);
  await expect(move(next, base)).rejects.toMatchObject({
    code: 'branch-checked-out',
    message: expect.stringContaining(repo.dir),
  });
  repo.git('switch', '-q', 'main');
  await move(next, base);
  expect([await branchTip(scope, BRANCH), await branchTip(scope, 'agent')]).toEqual([next, undefined]);
});

test('a branch that is being rebased is not moved', async () => {
  const {repo, scope, base, workspace} = await running();
  repo.git('switch', '-qc', BRANCH);
  const tip = repo.commit({'a.txt': 'a'});
  expect(() => repo.git('rebase', '--exec', 'false', 'main')).toThrow();
  await expect(moveBranch(scope, workspace, BRANCH, base, tip)).rejects.toMatchObject({code: 'branch-checked-out'});
});

test('a branch named agent is found before any work, and there is a name that gets round it', async () => {
  const {world, repo, scope, base, workspace} = await running();
  expect(await usableBranchName(scope, BRANCH)).toBe(BRANCH);
  repo.git('branch', 'agent');
  await expect(moveBranch(scope, workspace, BRANCH, base, undefined)).rejects.toMatchObject({code: 'branch-blocked'});
  await expect(startRun(world, repo, {runId: 'other'})).rejects.toMatchObject({code: 'branch-blocked'});
  expect(await usableBranchName(scope, BRANCH)).toBe('agent-task');
});
