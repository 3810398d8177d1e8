import type {CheckResult, Verdict} from '../../core/generated/types.js';
import {plural, some} from '../../core/text.js';
import {formatSpan} from '../../core/time.js';
import {fingerprint} from '../fingerprint.js';
import {signatureOf} from './signature.js';

const WORDS: Record<CheckResult['status'], string> = {
  passed: 'passed',
  flaky: 'failed once, then passed',
  failed: 'failed',
  failed_on_base: 'failed, as it does on the base',
  cannot_run: 'cannot run',
  skipped: 'was skipped',
};

export const describeCheck = ({name, status, problem}: CheckResult): string =>
  `${name} ${WORDS[status]}${problem ? `: ${problem.message}` : ''}`;

export const isRed = ({status}: CheckResult): boolean => status === 'failed' || status === 'failed_on_base';

/** Hooks can refuse a tree, but they do not prove it. */
export function qualityVerdict(tree: string, hooks: CheckResult[], checks: CheckResult[], ms: number): Verdict {
  const all = [...hooks, ...checks];
  const stuck = all.filter(check => check.status === 'cannot_run');
  const red = all.filter(isRed);
  const ran = checks.filter(check => check.status !== 'skipped');
  const flaky = ran.filter(check => check.status === 'flaky').map(check => check.name);
  const blockers = [...stuck, ...red].map(describeCheck);
  const passing = ran.length > 0 ? 'works' : 'unchecked';
  const verdict = stuck.length > 0 ? 'unavailable' : red.length > 0 ? 'broken' : passing;
  const summaries = {
    works: `${plural(ran.length, 'check')} passed${flaky.length > 0 ? ` (flaky: ${some(flaky)})` : ''}`,
    unchecked: checks.length > 0 ? 'no check covers the changed files' : 'the project has no checks',
    broken: some(blockers),
    unavailable: some(blockers),
  };
  return {
    gate: 'quality',
    tree,
    verdict,
    summary: summaries[verdict],
    blockers,
    evidence: all
      .filter(check => check.status === 'passed' || check.status === 'flaky')
      .map(check => `${check.command} ${WORDS[check.status]} in ${formatSpan(check.ms)}`),
    fingerprint: fingerprint(...[...stuck, ...red].flatMap(check => [check.name, signatureOf(1, check.output)])),
    checks: all,
    findings: [],
    ms,
  };
}
