import type {Pause, RunView, WorkerView} from '../../core/generated/types.js';
import type {Store} from '../../engine/store.js';
import {activePauses, readHome} from '../../runs/home-journal.js';
import {serviceView} from '../../service/presence.js';
import type {Board, BoardQuery} from '../types.js';

const IDLE = {run: null, role: null, model: null, since: null, action: null, actionAt: null, tokens: 0, samples: []};

async function workersOf({queue}: Store, count: number): Promise<WorkerView[]> {
  const workers = new Map<string, WorkerView>();
  for (let slot = 1; slot <= count; slot++) workers.set(`w${slot}`, {...IDLE, id: `w${slot}`});
  for (const {id, run, activity} of await queue.working()) workers.set(id, {...IDLE, ...activity, id, run});
  return [...workers.values()];
}

const ceilingOf = ({error, readyAt}: RunView): Pause => ({
  kind: 'ceiling',
  provider: null,
  until: readyAt,
  message: error?.message ?? '',
});

export async function board(store: Store, {text, bucket, state, limit, ...query}: BoardQuery = {}): Promise<Board> {
  const {home, queue} = store;
  const service = serviceView(home);
  const words = text?.split(/\s+/).filter(Boolean);
  const runs = await queue.list({
    ...query,
    words,
    buckets: bucket && [bucket],
    states: state && [state],
    limit: limit && limit + 1,
  });
  return {
    runs: runs.slice(0, limit),
    more: limit !== undefined && runs.length > limit,
    ...(await queue.totals()),
    workers: await workersOf(store, service.workers),
    service,
    pauses: [...activePauses(home), ...(await queue.list({errors: ['ceiling'], limit: 1})).map(ceilingOf)],
    repos: [...readHome(home).repos.keys()],
  };
}
