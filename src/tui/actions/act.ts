import type {Outcome} from '../../control/types.js';
import type {Action, RunView} from '../../core/generated/types.js';
import {plural} from '../../core/text.js';
import {loadBoard} from '../state/load-board.js';
import {explain, notify, type Room} from '../state/room.js';
import {nextInNeed, select} from '../state/selection.js';
import type {Notice} from '../state/state.js';
import {openReview} from './review.js';

const noticesOf = ({message, warnings}: Outcome): Notice[] => [
  {tone: 'done', text: message},
  ...warnings.map((text): Notice => ({tone: 'warning', text})),
];

function track<T>(room: Room, work: Promise<T>): Promise<T> {
  room.acting = Promise.allSettled([room.acting, work]).then(() => {});
  return work;
}

/** Acts, and shows what came of it. A refusal is thrown. */
export async function act(room: Room, action: Action): Promise<Outcome> {
  const outcome = await track(room, room.control.act(action));
  await loadBoard(room);
  room.set({notices: noticesOf(outcome)});
  return outcome;
}

/** One run's refusal does not hold the others up. Gives the runs that it worked for. */
export async function actOnEach(room: Room, runs: readonly RunView[], actionFor: (run: RunView) => Action) {
  const done: RunView[] = [];
  const notices: Notice[] = [];
  notify(room, 'info', 'Working…');
  const inTurn = async (): Promise<void> => {
    for (const run of runs) {
      try {
        notices.push(...noticesOf(await room.control.act(actionFor(run))));
        done.push(run);
      } catch (error) {
        notices.push({tone: 'error', text: explain(error)});
      }
    }
  };
  await track(room, inTurn());
  await loadBoard(room);
  const total: Notice = {tone: 'done', text: `Done for ${done.length} of ${plural(runs.length, 'run')}.`};
  room.set({notices: runs.length > 1 ? [total, ...notices.filter(({tone}) => tone !== 'done')] : notices});
  return done;
}

/** After a decision, goes on to the next run that needs one, unless the person has moved or begun something. */
export function moveOn(room: Room, decided: readonly RunView[]): void {
  const {reading, selected} = room.state;
  const ids = decided.map(run => run.id);
  if (decided.length > 0) room.set({marked: []});
  if (!ids.includes(reading?.run.id ?? selected ?? '')) return;
  const next = nextInNeed(room.state, ids);
  if (next && reading) openReview(room, next, 'Summary');
  else if (next) select(room, next.id);
  else room.set({reading: null});
}
