import {badInput} from '../../core/errors.js';
import type {Action} from '../../core/generated/types.js';
import {plural} from '../../core/text.js';
import type {Store} from '../../engine/store.js';
import {activePauses, endPause, recordHome} from '../../runs/home-journal.js';
import {isServiceUp, request} from '../../service/presence.js';
import type {Outcome} from '../types.js';

type ServiceAction = Exclude<Action, {run: string} | {type: 'add' | 'batch' | 'issue' | 'github-event'}>;

const said = (message: string): Outcome => ({message, runs: [], warnings: []});

/** Ends pauses, and puts the runs that they held back in the queue. */
export async function endPauses(store: Store, kinds: readonly string[]): Promise<number> {
  const pauses = activePauses(store.home).filter(({kind}) => kinds.includes(kind));
  for (const pause of pauses) await endPause(store.home, pause);
  if (pauses.some(({kind}) => kind !== 'user')) await (await import('../../service/chores/unblock.js')).unblock(store);
  return pauses.length;
}

export async function actOnService(store: Store, actor: string, action: ServiceAction): Promise<Outcome> {
  const {home} = store;
  if (action.type === 'pause') {
    await recordHome(home, {
      type: 'pause.started',
      pause: {kind: 'user', provider: null, until: null, message: `Paused by ${actor}.`},
    });
    return said('The queue is paused: running tasks go on, and no other starts.');
  }
  if (action.type === 'unpause') {
    return said(
      (await endPauses(store, ['user', 'quota', 'login'])) > 0 ? 'The queue goes on.' : 'The queue was not paused.',
    );
  }
  if (!isServiceUp(home))
    throw badInput('no-service', 'No service is running.', 'Start one with `harness service start`.');
  request(home, action.type === 'workers' ? `workers-${action.count}` : 'check-overlap');
  return said(
    action.type === 'workers'
      ? `The service now has ${plural(action.count, 'worker')}.`
      : 'Running the checks on the merged branches.',
  );
}
