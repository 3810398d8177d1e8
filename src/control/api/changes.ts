import {setImmediate as yieldToLoop} from 'node:timers/promises';
import {HarnessError} from '../../core/errors.js';
import type {JournalEvent, RunView} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import type {Store} from '../../engine/store.js';
import {viewOf} from '../../engine/view.js';
import type {Growth, Mark} from '../../queue/queue.js';
import {readRun} from '../../runs/run-files.js';
import {journalEvents} from './events.js';

export type Change =
  {readonly kind: 'event'; readonly data: JournalEvent} | {readonly kind: 'run'; readonly data: RunView};

/**
 * Gives a function that says what has happened to any run, in any process, since it was last called.
 * It says null when that is more than is worth reading, as it is the first time.
 */
export function trackChanges({home, queue}: Store): () => Promise<Change[] | null> {
  let mark: Mark | undefined;
  /** How much has been told of the journals that were read while the index was a moment behind them. */
  const ahead = new Map<string, number>();

  async function changesOf({id, start, end: indexed}: Growth): Promise<Change[]> {
    const from = Math.max(start, ahead.get(id) ?? 0);
    if (from <= indexed) ahead.delete(id);
    if (from >= indexed) return [];
    try {
      const {events, end} = journalEvents(home, id, from);
      if (end > indexed) ahead.set(id, end);
      const run: Change = {kind: 'run', data: viewOf(readRun(home, id).state)};
      return [...events.map((data): Change => ({kind: 'event', data})), run];
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      return (await queue.find(id)).map(data => ({kind: 'run', data}));
    }
  }

  return async () => {
    const {mark: now, grown} = await queue.changedSince(mark);
    const changes: Change[] = [];
    for (const growth of grown ?? []) {
      if (changes.length > LIMITS.apiStreamBacklog) break;
      changes.push(...(await changesOf(growth)));
      await yieldToLoop();
    }
    mark = now;
    return grown && changes.length <= LIMITS.apiStreamBacklog ? changes : null;
  };
}
