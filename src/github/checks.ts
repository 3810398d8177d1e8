import type {PullRequest} from '../core/generated/types.js';
import type {GitHub} from './client.js';
import {Refusal} from './trouble.js';

export type Check = {
  readonly name: string;
  /** `running` ends by itself. `waiting` may need a person: an approval, a cancelled job, an outside status. */
  readonly result: 'passed' | 'failed' | 'running' | 'waiting';
  /** The GitHub Actions job that holds its log. */
  readonly job: number | null;
  readonly summary: string;
};

type CheckRunBody = {
  id: number;
  name: string;
  status: string;
  conclusion: string | null;
  app?: {slug: string} | null;
  output?: {title?: string | null; summary?: string | null; text?: string | null};
};
type StatusBody = {context: string; state: string; description: string | null};

const RESULTS: Record<string, Check['result']> = {
  success: 'passed',
  neutral: 'passed',
  skipped: 'passed',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
  queued: 'running',
  in_progress: 'running',
};

function checkOf(name: string, state: string, job: number | null, texts: (string | null | undefined)[]): Check {
  const result = RESULTS[state] ?? 'waiting';
  return {name, result, job, summary: result === 'failed' ? texts.filter(Boolean).join('\n') : ''};
}

/** A token may be allowed one kind of check and not the other. */
function noneIfRefused(error: unknown): Check[] {
  if (error instanceof Refusal && error.status === 403) return [];
  throw error;
}

/** CI has two sources: check runs, and the older commit statuses. */
export async function checksOf(github: GitHub, repo: string, commit: string): Promise<Check[]> {
  const path = `/repos/${repo}/commits/${commit}`;
  const runs = await github
    .list(`${path}/check-runs?per_page=100`, (body: {check_runs: CheckRunBody[]}) =>
      body.check_runs.map(({id, name, status, conclusion, app, output}) =>
        checkOf(name, conclusion ?? status, app?.slug === 'github-actions' ? id : null, [
          output?.title,
          output?.summary,
          output?.text,
        ]),
      ),
    )
    .catch(noneIfRefused);
  const statuses = await github
    .list(`${path}/status?per_page=100`, (body: {statuses: StatusBody[]}) =>
      body.statuses.map(({context, state, description}) => checkOf(context, state, null, [description])),
    )
    .catch(noneIfRefused);
  return [...runs, ...statuses];
}

/** A failure counts once the other jobs have ended, so that one repair sees them all. */
export function ciOf(checks: readonly Check[]): PullRequest['ci'] {
  const has = (wanted: Check['result']): boolean => checks.some(({result}) => result === wanted);
  if (has('running')) return 'pending';
  if (has('failed')) return 'failed';
  if (has('waiting')) return 'pending';
  return has('passed') ? 'passed' : 'none';
}
