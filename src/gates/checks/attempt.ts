import {join} from 'node:path';
import type {CheckResult, Problem} from '../../core/generated/types.js';
import {hashOf} from '../../core/hash.js';
import {runDir} from '../../core/home.js';
import {LIMITS} from '../../core/limits.js';
import {masker} from '../../core/mask.js';
import type {Scope} from '../../core/scope.js';
import {tail} from '../../core/text.js';
import {formatSpan, stopwatch, toMs} from '../../core/time.js';
import {diagnose} from '../../sandbox/diagnose.js';
import type {SandboxRequest} from '../../sandbox/profile.js';
import {runSandboxed} from '../../sandbox/run.js';
import {openLog} from './log.js';
import {signatureOf} from './signature.js';

export type Job = {
  readonly name: string;
  readonly run: string;
  readonly cwd?: string;
  readonly timeout?: string;
};

/** One execution of a job. */
export type Attempt = Pick<CheckResult, 'ms' | 'output' | 'log'> & {
  readonly ok: boolean;
  readonly timedOut: boolean;
  /** Equal for attempts that failed in the same way. Null when there is no telling. */
  readonly signature: string | null;
  readonly problem?: Problem;
};

/** Where a log goes, relative to the run's folder. `stage` tells the attempts of one job apart. */
export function logName(name: string, stage: string): string {
  const safe = name.replace(/[^a-z\d_-]/g, '-').slice(0, 60);
  return join('checks', stage, `${safe}${safe === name ? '' : `-${hashOf(name).slice(0, 6)}`}.log`);
}

/** The values of `setup_env` are hidden, whatever their names. */
function withPassedSecrets(scope: Scope): Pick<Scope, 'mask' | 'secrets'> {
  const tokens = (scope.project.setup_env ?? []).flatMap(name => scope.env[name] || []);
  if (tokens.length === 0) return scope;
  const hide = masker(tokens);
  return {mask: text => scope.mask(hide(text)), secrets: [...scope.secrets, ...tokens]};
}

export async function attempt(
  scope: Scope,
  request: Omit<SandboxRequest, 'write' | 'network'>,
  job: Job,
  log: string | null,
): Promise<Attempt> {
  const timeoutMs = toMs(job.timeout ?? scope.policy.tools.sandbox.command_timeout);
  const output = openLog(withPassedSecrets(scope), log ? join(runDir(scope.home, scope.runId), log) : undefined);
  const clock = stopwatch();
  const command = {script: job.run, cwd: job.cwd, timeoutMs, onOutput: output.write};
  const ending = await runSandboxed(scope, {...request, write: true, network: true}, command).finally(clock.stop);
  const {timedOut, code} = ending;
  if (timedOut) output.write(Buffer.from(`\nTimed out after ${formatSpan(timeoutMs)}, and was stopped.\n`));
  const {text, cut} = output.close();
  const result = {ms: clock.elapsed(), log, timedOut};
  if (code === 0 && !timedOut) return {...result, ok: true, output: '', signature: null};
  return {
    ...result,
    ok: false,
    output: tail(text.trimEnd(), LIMITS.checkOutputChars) || `Exit status ${code}, with no output.`,
    signature: cut || timedOut ? null : signatureOf(code, text),
    problem: timedOut ? undefined : diagnose(text, ending, request.dir),
  };
}

export function resultOf(job: Job, status: CheckResult['status'], {ms, output, log, problem}: Attempt): CheckResult {
  const result = {name: job.name, command: job.run, status, ms, output, log};
  if (status === 'cannot_run') return {...result, problem};
  // Whoever repairs it should know that the sandbox, and not a bug, refused something.
  return problem?.code === 'sandbox-denied' ? {...result, output: `${output}\n\n${problem.message}`} : result;
}
