import type {Exceptions, LeaseView, Metrics, RunView, WorkerView} from '../../core/generated/types.js';
import {head} from '../../core/text.js';
import type {Store} from '../../engine/store.js';
import type {BoardQuery} from '../types.js';
import {board} from '../views/board.js';
import {budgetsOf} from './budgets.js';
import {statesOf} from './states.js';

export type MetricsQuery = Pick<BoardQuery, 'repo' | 'branch' | 'worker' | 'limit'>;

const LISTED_BUCKETS = ['queued', 'running', 'testing', 'needs_input', 'stopped'] as const;

type Lists = Record<(typeof LISTED_BUCKETS)[number], RunView[]>;

const LISTED = 50;

/** A worker's `action` is the latest line of its run's transcript. */
export const withoutTranscript = (worker: WorkerView): WorkerView => ({...worker, action: null});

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
  const {workers, service, pauses, repos} = await board(store, {limit: 1});
  const runs = await store.queue.totals(filter);
  const lists = {} as Lists;
  for (const bucket of LISTED_BUCKETS) {
    const isAtWork = bucket === 'running' || bucket === 'testing';
    const wanted = {...filter, buckets: [bucket], limit: isAtWork ? undefined : limit};
    lists[bucket] = runs.counts[bucket] === 0 ? [] : await store.queue.list(wanted);
  }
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
      next: lists.queued.map(run => ({...briefOf(run), note: run.note, priority: run.priority, readyAt: run.readyAt})),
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
