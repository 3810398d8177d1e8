import type {FeedLine, RunView} from '../core/generated/types.js';
import type {Store} from '../engine/store.js';
import {readRun} from '../runs/run-files.js';
import {bell, onSignal} from '../runs/signals.js';
import {isOver, needsPerson} from '../runs/state.js';
import {isServiceUp} from '../service/presence.js';
import type {FeedCursor} from './types.js';
import {feed} from './views/feed.js';
import {findRun} from './views/find-run.js';

type Options = {
  readonly onLines: (lines: readonly FeedLine[]) => void;
  readonly stop: AbortSignal;
  /** Works the run in this process whenever no service is running. */
  readonly works: boolean;
  readonly verbose?: boolean;
};

/** Whether a run has ended, or waits for a person: itself, or through the runs that it waits for. */
async function isAtRest(store: Store, run: RunView): Promise<boolean> {
  if (isOver(run.state) || needsPerson(run.state)) return true;
  const viewsOf = async (ids: readonly string[]) => (await Promise.all(ids.map(id => store.queue.find(id)))).flat();
  if (run.state === 'waiting_children') {
    const children = await viewsOf(readRun(store.home, run.id).state.children.map(({id}) => id));
    const open = children.filter(child => !isOver(child.state));
    return open.length > 0 && (await Promise.all(open.map(child => isAtRest(store, child)))).every(Boolean);
  }
  const earlier = (await viewsOf(run.base ? [] : run.after)).find(({state}) => state !== 'completed');
  return earlier !== undefined && isAtRest(store, earlier);
}

/** Passes on a run's feed until the run is at rest, and gives the run as it then is. */
export async function follow(store: Store, id: string, {onLines, stop, works, verbose}: Options): Promise<RunView> {
  const {home} = store;
  const wake = bell();
  const stopListening = onSignal(home, 'view', wake.ring);
  stop.addEventListener('abort', wake.ring);
  let cursor: FeedCursor | undefined;
  let working: Promise<void> | undefined;
  let hasWorked = false;
  try {
    for (;;) {
      const wasDone = hasWorked;
      const run = await findRun(store, id);
      const news = feed(home, id, cursor);
      cursor = news.cursor;
      onLines(news.lines);
      if (wasDone || (!working && (stop.aborted || (await isAtRest(store, run))))) return run;
      if (works && !working && !isServiceUp(home)) {
        const {workAlone} = await import('../service/solo.js');
        working = workAlone(store, readRun(home, id).state.task.parent?.root ?? id, stop, verbose);
        const finish = (): void => {
          hasWorked = true;
          wake.ring();
        };
        working.then(finish, finish);
      }
      await wake.wait(1000);
    }
  } finally {
    stopListening();
    await working;
  }
}
