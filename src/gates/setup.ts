import {existsSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {HarnessError} from '../core/errors.js';
import {ifPresent} from '../core/files.js';
import type {Base, Workspace} from '../core/generated/types.js';
import {runDir} from '../core/home.js';
import type {Scope} from '../core/scope.js';
import {shellQuote} from '../core/text.js';
import {treeOf} from '../git/commit.js';
import {restoreGitFile} from '../git/linked.js';
import {makePrivateGitDir} from '../git/private.js';
import {copyIndex} from '../git/state.js';
import {removeTree} from '../sandbox/remove.js';
import {makeTemp} from '../sandbox/temp.js';
import {withCheckout} from './checkout/checkout.js';
import {primersOf} from './checkout/primers.js';
import {setupKey} from './checkout/setup-key.js';
import {attempt, logName} from './checks/attempt.js';
import {setupProblem} from './checks/setup-problem.js';
import {tearDown, tornDownMark} from './teardown.js';

export {tearDown};

/** Lets `prepare` scripts write git settings and hooks, into a git directory that is then thrown away. */
async function withThrowawayGit<T>(
  scope: Scope,
  workspace: Workspace,
  head: string,
  work: (gitDir: string, prelude: string) => Promise<T>,
): Promise<T> {
  const gitDir = await makeTemp();
  try {
    await makePrivateGitDir(scope, gitDir, head);
    // The user's own `.git` stays where it is, and read-only. Only `git config` is sent elsewhere.
    if (workspace.inPlace) return await work(gitDir, `export GIT_CONFIG=${shellQuote(join(gitDir, 'config'))}\n`);
    ifPresent(() => copyIndex(workspace.index, join(gitDir, 'index')));
    restoreGitFile(workspace);
    writeFileSync(join(workspace.dir, '.git'), `gitdir: ${gitDir}\n`);
    return await work(gitDir, '').finally(() => existsSync(workspace.dir) && restoreGitFile(workspace));
  } finally {
    await removeTree(gitDir);
  }
}

/** Runs the project's `setup` in the agent's workspace, unless nothing that it reads has changed. Gives its key. */
export async function setUpWorkspace(
  scope: Scope,
  workspace: Workspace,
  {tree, head}: {readonly tree: string; readonly head: string},
  lastKey: string | null,
): Promise<string> {
  const {setup, setup_env} = scope.project;
  const key = await setupKey(scope, tree);
  const isDown = existsSync(tornDownMark(scope));
  if (!setup || (key === lastKey && !isDown)) return key;
  // What the last set-up started, or one that was cut short, would be in the way of this one.
  const log = logName('setup', 'workspace');
  if (!isDown && existsSync(join(runDir(scope.home, scope.runId), log))) await tearDown(scope, workspace);
  scope.report(`setting up: ${setup}`);
  const tokens = setup_env !== undefined && lastKey === null && tree === (await treeOf(scope, head));
  const outcome = await withThrowawayGit(scope, workspace, head, (gitDir, prelude) => {
    const request = {dir: workspace.dir, writable: [gitDir], baseSha: head, purpose: 'setup', tokens} as const;
    return attempt(scope, request, {name: 'setup', run: prelude + setup}, log);
  });
  if (!outcome.ok) throw new HarnessError(setupProblem(scope, outcome));
  rmSync(tornDownMark(scope), {force: true});
  return key;
}

/** Sets a gate checkout up while the agent works. A set-up that fails is left for the gate to report. */
export async function warmGate(scope: Scope, base: Base): Promise<void> {
  if (!scope.project.setup && primersOf(scope).length === 0) return;
  await withCheckout(scope, {base, logs: true}, checkout => checkout.warm());
}
