import {setImmediate as yieldToLoop} from 'node:timers/promises';
import {HarnessError} from '../../core/errors.js';
import type {JournalEvent, RunView} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import type {Store} from '../../engine/store.js';
import {viewOf} from '../../engine/view.js';
import {readRun} from '../../runs/run-files.js';
import {journalEvents} from './events.js';

export type Change =
  {readonly kind: 'event'; readonly data: JournalEvent} | {readonly kind: 'run'; readonly data: RunView};

/**
 * Gives a function that says what has happened to any run, in any process, since it was last called.
 * It says null when that is more than is worth reading, as it is the first time.
 */
export function trackChanges({home, queue}: Store): () => Promise<Change[] | null> {
  /** For each run, how much of its journal has been told. */
  let told: Map<string, number> | undefined;

  async function changesOf(id: string, ends: Map<string, number>, from: number): Promise<Change[]> {
    try {
      const {events, end} = journalEvents(home, id, from);
      ends.set(id, end);
      const run: Change = {kind: 'run', data: viewOf(readRun(home, id).state)};
      return [...events.map((data): Change => ({kind: 'event', data})), run];
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      return (await queue.find(id)).map(data => ({kind: 'run', data}));
    }
  }

  return async () => {
    const [before, ends] = [told, await queue.ends()];
    const changes: Change[] = [];
    for (const [id, end] of before ? ends : []) {
      const from = before?.get(id) ?? 0;
      // The index can be a moment behind the journal.
      if (end < from) ends.set(id, from);
      if (end <= from || changes.length > LIMITS.apiStreamBacklog) continue;
      changes.push(...(await changesOf(id, ends, from)));
      await yieldToLoop();
    }
    told = ends;
    return before && changes.length <= LIMITS.apiStreamBacklog ? changes : null;
  };
}
