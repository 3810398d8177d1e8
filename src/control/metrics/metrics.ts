import type {
  Bucket,
  Exceptions,
  LeaseView,
  Metrics,
  RunCounts,
  RunView,
  WorkerView,
} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import {head} from '../../core/text.js';
import type {Store} from '../../engine/store.js';
import type {BoardQuery} from '../types.js';
import {board} from '../views/board.js';
import {budgetsOf} from './budgets.js';
import {statesOf} from './states.js';

export type MetricsQuery = Pick<BoardQuery, 'repo' | 'branch' | 'worker' | 'limit'>;

type Lists = Record<Bucket, RunView[]>;

const LISTED = 50;

/** A worker's `action` is the latest line of its run's transcript. */
export const withoutTranscript = (worker: WorkerView): WorkerView => ({...worker, action: null});

function countsOf(lists: Lists): RunCounts {
  const counted = Object.entries(lists).map(
    ([bucket, runs]) => [bucket, runs.slice(0, LIMITS.metricsCounted)] as const,
  );
  return {
    counts: Object.fromEntries(counted.map(([bucket, runs]) => [bucket, runs.length])) as RunCounts['counts'],
    tokens: counted.flatMap(([, runs]) => runs).reduce((sum, {tokens}) => sum + tokens, 0),
    cut: Object.values(lists).some(runs => runs.length > LIMITS.metricsCounted),
  };
}

const briefOf = ({id, repo, branch, title, since}: RunView) => ({
  run: id,
  repo,
  branch,
  title: head(title, 200),
  since,
});

const exceptionOf = (run: RunView): Exceptions['runs'][number] => ({
  ...briefOf(run),
  state: run.state,
  code: run.wait?.kind ?? run.error?.code ?? run.state,
  message: head(run.wait?.text ?? run.error?.message ?? '', 500),
});

const leasesOf = ({home}: Store, runs: readonly RunView[]): LeaseView[] =>
  statesOf(home, runs).flatMap(({id, state, worker, epoch, since}) =>
    state === 'running' && worker ? [{run: id, worker, epoch, since}] : [],
  );

/** Counts come from the index, and only the journals of the runs listed are read. */
export async function metrics(store: Store, {limit = LISTED, ...filter}: MetricsQuery = {}): Promise<Metrics> {
  const isFiltered = Object.values(filter).some(Boolean);
  const {counts, tokens, workers, service, pauses, repos} = await board(store, {limit: 1});
  const lists = {} as Lists;
  for (const bucket of Object.keys(counts) as Bucket[]) {
    const isAtWork = bucket === 'running' || bucket === 'testing';
    const most = isFiltered || isAtWork ? LIMITS.metricsCounted + 1 : limit;
    lists[bucket] = await store.queue.list({...filter, buckets: [bucket], limit: most});
  }
  const runs = isFiltered ? countsOf(lists) : {counts, tokens, cut: false};
  const atWork = [...lists.running, ...lists.testing];
  const isWanted = ({id, run}: WorkerView): boolean =>
    filter.repo || filter.branch ? atWork.some(other => other.id === run) : id === (filter.worker ?? id);
  return {
    at: Date.now(),
    service,
    runs,
    workers: workers.filter(isWanted).map(withoutTranscript),
    queue: {
      depth: runs.counts.queued,
      pauses: [...pauses],
      next: lists.queued
        .slice(0, limit)
        .map(run => ({...briefOf(run), note: run.note, priority: run.priority, readyAt: run.readyAt})),
    },
    leases: leasesOf(
      store,
      atWork.filter(({state}) => state === 'running'),
    ),
    budgets: await budgetsOf(store, repos, filter.repo, [...atWork, ...lists.needs_input].slice(0, limit)),
    exceptions: {
      count: runs.counts.needs_input + runs.counts.stopped,
      runs: [...lists.needs_input, ...lists.stopped].slice(0, limit).map(exceptionOf),
    },
  };
}
