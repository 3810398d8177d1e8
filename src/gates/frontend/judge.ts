import type {EvidenceFile, Problem, VerifierResult} from '../../core/generated/types.js';
import {oneLine, plural} from '../../core/text.js';
import type {Failure} from './dev-server.js';
import type {BrowserRecord} from './record.js';
import type {Target} from './target.js';

/** A verifier's result as harness stands behind it. */
export type Judgement = VerifierResult & {readonly files: EvidenceFile[]};

const NOTHING = {expected: [], observed: [], evidence: []};

export const unavailable = ({message, next}: Omit<Problem, 'code'>, files: EvidenceFile[] = []): Judgement => ({
  ...NOTHING,
  verdict: 'unavailable',
  summary: oneLine(message),
  blockers: [`${message} ${next}`],
  files,
});

export const broken = (summary: string, detail: string, files: EvidenceFile[]): Judgement => ({
  ...NOTHING,
  verdict: 'broken',
  summary,
  blockers: [`${summary}\n${detail}`],
  files,
});

/** The first thing that the record lacks for the verdict `works`, in the order in which they must happen. */
export function missingEvidence({entries}: BrowserRecord): string | undefined {
  const kinds = entries.map(({kind}) => kind);
  if (!kinds.includes('load')) return 'no page load';
  if (!kinds.includes('interaction')) return 'no interaction';
  return kinds.lastIndexOf('screenshot') < kinds.indexOf('interaction')
    ? 'no screenshot after an interaction'
    : undefined;
}

function evidenceOf(record: BrowserRecord, {command, url}: Target): string[] {
  const tally = [
    plural(record.screenshots.length, 'screenshot'),
    plural(record.count('page-error'), 'page error'),
    plural(record.count('failed-request'), 'failed request'),
    `${plural(record.count('outside'), 'request')} to other hosts refused`,
  ];
  const {steps} = record;
  const more = steps.length > 30 ? [`and ${plural(steps.length - 30, 'more step')}`] : [];
  return [`${command} served ${url.href}`, ...steps.slice(0, 30), ...more, tally.join(', ')];
}

export type Observed = {
  readonly record: BrowserRecord;
  readonly target: Target;
  /** The dev server ended while it was in use. */
  readonly crash: Failure | undefined;
  readonly files: EvidenceFile[];
};

/** What harness saw outranks what the model says. A `works` that lacks evidence comes back as the reason to refuse it. */
export function judge(claim: VerifierResult, {record, target, crash, files}: Observed): Judgement | string {
  const faults = [...record.faults].map(
    ([error, steps]) => `The page threw an uncaught error.\nSteps: ${steps.slice(-12).join('; ')}\n${error}`,
  );
  if (crash) faults.push(`The dev server ended while it was in use.\n$ ${target.command}\n${crash.output}`);
  const judged = {...claim, evidence: evidenceOf(record, target), files};
  // A page that cannot fetch its libraries throws too, and no repair would help.
  const isExcused = claim.verdict === 'unavailable' && record.count('outside') > 0;
  if (faults.length > 0 && !isExcused) {
    if (claim.verdict === 'broken') return {...judged, blockers: [...claim.blockers, ...faults]};
    const [error] = record.faults.keys();
    const summary = error === undefined ? 'The dev server crashed.' : `The page threw ${error.split('\n', 1)[0]}`;
    return {...judged, verdict: 'broken', summary, blockers: faults};
  }
  const missing = claim.verdict === 'works' && missingEvidence(record);
  return missing ? `the verdict is works, yet the browser recorded ${missing}` : judged;
}
