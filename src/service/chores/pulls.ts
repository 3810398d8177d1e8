import {EventEmitter, once} from 'node:events';
import {existsSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Home} from '../../core/home.js';
import type {Store} from '../../engine/store.js';
import type {Watch} from '../../github/watch.js';

// A busy repository sends webhooks without end, and each poll spends the rate limit.
const HINT_GAP_MS = 15_000;

const hintFile = (home: Home): string => join(home.dir, 'github.hint');

/** Has the service poll soon. Any number of hints before it does make one poll. */
export const hintAtPulls = (home: Home): void => writeFileSync(hintFile(home), '');

export type PullWatch = {
  /** Call it often: it asks GitHub only when that is due, and a pull request is open. */
  readonly pollIfDue: (signal: AbortSignal) => Promise<void>;
  readonly firstPoll: Promise<unknown>;
};

/** The home's one poller. */
export function pullWatch(store: Store, everyMs: () => number): PullWatch {
  const watches = new Map<string, Watch>();
  const polls = new EventEmitter();
  let polledAt = 0;
  let hintedAt = 0;

  async function pollOpen(signal: AbortSignal): Promise<void> {
    rmSync(hintFile(store.home), {force: true});
    const open = (await store.queue.list({started: true})).filter(({pullRequest}) => pullRequest?.state === 'open');
    if (open.length === 0) return watches.clear();
    await (await import('./poll.js')).poll(store, open, watches, signal);
  }

  return {
    firstPoll: once(polls, 'ended'),
    async pollIfDue(signal) {
      const isHinted = Math.abs(Date.now() - hintedAt) >= HINT_GAP_MS && existsSync(hintFile(store.home));
      if (!isHinted && Math.abs(Date.now() - polledAt) < everyMs()) return;
      if (isHinted) hintedAt = Date.now();
      await pollOpen(signal).finally(() => {
        polledAt = Date.now();
        polls.emit('ended');
      });
    },
  };
}
