import {isDeepStrictEqual} from 'node:util';
import type {PullRequest, Remark, RunEvent, RunView} from '../../core/generated/types.js';
import {runDir} from '../../core/home.js';
import {LIMITS} from '../../core/limits.js';
import {head} from '../../core/text.js';
import {scopeOf} from '../../engine/step-context.js';
import type {Store} from '../../engine/store.js';
import {tend} from '../../engine/tend.js';
import {type Check, checksOf, ciOf} from '../../github/checks.js';
import type {GitHub} from '../../github/client.js';
import {failedLogs} from '../../github/logs.js';
import type {Discussion} from '../../github/reviews.js';
import {writeRunFile} from '../../runs/artifacts.js';
import {readRun} from '../../runs/run-files.js';
import type {RunState} from '../../runs/state.js';
import {reclaim} from './reclaim.js';

type Look = Pick<Discussion, 'head' | 'remarks'> & {readonly pr: PullRequest; readonly checks: readonly Check[]};

/** Work for a run that is at rest with all of its work pushed: a repair for failed CI, and new remarks. */
async function workFor(store: Store, github: GitHub, run: RunState, look: Look): Promise<RunEvent[]> {
  if (run.state !== 'completed' || run.commit !== run.pushed?.commit || look.pr.state !== 'open') return [];
  // A failure on a commit that someone else pushed is theirs.
  const hasFailed = look.pr.ci === 'failed' && look.head === run.commit;
  const unheard = look.remarks.filter(({id}) => !run.heardRemarks.includes(id)).slice(0, LIMITS.remarks);
  if (!hasFailed && unheard.length === 0) return [];
  const {mask} = await scopeOf(store, run);
  const remarks = unheard.map((remark): Remark => ({...remark, text: head(mask(remark.text), LIMITS.remarkChars)}));
  const events: RunEvent[] = remarks.length > 0 ? [{type: 'remarks.received', remarks}] : [];
  if (!hasFailed) return events;
  const {kept, brief} = await failedLogs(github, look.pr.repo, look.checks, mask);
  writeRunFile(runDir(store.home, run.id), `ci/${look.head}.log`, kept);
  const action = {type: 'ci-failed', run: run.id, log: brief} as const;
  return [{type: 'action.taken', id: `ci:${look.head}`, actor: 'GitHub', action}, ...events];
}

/** Brings a run up to date with its pull request. It acts on the state that it finds, so a missed poll loses nothing. */
export async function followUp(store: Store, github: GitHub, view: RunView, discussion: Discussion): Promise<void> {
  const before = readRun(store.home, view.id).state;
  // It may have been dismissed since the poll began.
  if (before.isDismissed) return;
  const known = before.pr as PullRequest;
  const {state, draft, review, head, remarks} = discussion;
  const checks = state === 'open' ? await checksOf(github, known.repo, head) : [];
  const pr = {...known, state, draft, review, ci: state === 'open' ? ciOf(checks) : known.ci, stale: false};
  const events: RunEvent[] = [
    ...(isDeepStrictEqual(pr, known) ? [] : [{type: 'pr.changed', pr} as const]),
    ...(await workFor(store, github, before, {pr, head, remarks, checks})),
  ];
  if (events.length === 0) return;
  // A run that is held, or has moved on meanwhile, is seen to at the next poll.
  await tend(store, view.id, run => {
    if (run.state.seq === before.seq) run.record(...events);
  });
  if (state !== 'open') await reclaim(store, ({id, pullRequest}) => id === view.id && pullRequest?.state === state);
}
