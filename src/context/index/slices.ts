import {setImmediate as yieldToLoop} from 'node:timers/promises';
import type {Database} from '../../core/sqlite.js';

const SLICE_MS = 25;

/** Works through the items in short transactions, and lets the event loop turn between them. */
export async function inSlices<T>(
  db: Database,
  items: readonly T[],
  work: (item: T) => void,
  signal?: AbortSignal,
): Promise<void> {
  let done = 0;
  const slice = db.transaction(() => {
    const end = performance.now() + SLICE_MS;
    do work(items[done++] as T);
    while (done < items.length && performance.now() < end);
  });
  while (done < items.length) {
    signal?.throwIfAborted();
    slice.immediate();
    await yieldToLoop();
  }
}
