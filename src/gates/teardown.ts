import {existsSync, mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import type {Workspace} from '../core/generated/types.js';
import {runDir} from '../core/home.js';
import type {Scope} from '../core/scope.js';
import {oneLine, tail} from '../core/text.js';
import {gitAnswer} from '../git/git.js';
import type {SandboxRequest} from '../sandbox/profile.js';
import {removeTree} from '../sandbox/remove.js';
import {makeTemp} from '../sandbox/temp.js';
import {attempt, logName} from './checks/attempt.js';

type Request = Omit<SandboxRequest, 'write' | 'network'>;

/** There from a teardown of the workspace until its next set-up. */
export const tornDownMark = ({home, runId}: Scope): string => join(runDir(home, runId), 'checks', 'torn-down');

/** An abort is one of the endings that a teardown is for. */
const unstoppable = (scope: Scope): Scope => ({...scope, signal: new AbortController().signal});

/** A teardown that fails is reported, and does not change how the run ends. */
export async function runTeardown(scope: Scope, request: Request, logs: boolean): Promise<void> {
  const run = scope.project.teardown as string;
  const job = {name: 'teardown', run, timeout: scope.policy.tools.sandbox.teardown_timeout};
  const log = logs ? logName(job.name, request.cache ? 'gate' : 'workspace') : null;
  scope.report(`tearing down: ${run}`);
  const empty = existsSync(request.dir) ? undefined : await makeTemp();
  try {
    const {ok, output} = await attempt(unstoppable(scope), {...request, dir: empty ?? request.dir}, job, log);
    if (!ok) scope.report(`teardown failed: ${oneLine(tail(output, 300))}`);
  } finally {
    if (empty) await removeTree(empty);
  }
}

/** Runs the project's `teardown` for the workspace, even if that is gone. The next `setUpWorkspace` sets up again. */
export async function tearDown(scope: Scope, workspace: Workspace): Promise<void> {
  if (!scope.project.teardown) return;
  mkdirSync(dirname(tornDownMark(scope)), {recursive: true});
  writeFileSync(tornDownMark(scope), '');
  const head = [`--git-dir=${workspace.gitDir}`, 'rev-parse', '--quiet', '--verify', 'HEAD'];
  const baseSha = await gitAnswer(unstoppable(scope), head).catch(() => undefined);
  await runTeardown(scope, {dir: workspace.dir, purpose: 'setup', baseSha}, true);
}
