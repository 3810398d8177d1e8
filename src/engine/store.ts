import type {Home} from '../core/home.js';
import type {Queue} from '../queue/queue.js';
import {openSqliteQueue} from '../queue/sqlite-queue.js';

/** A home, its queue, and the environment of the process that has opened them. */
export type Store = {readonly home: Home; readonly queue: Queue; readonly env: NodeJS.ProcessEnv};

export const openStore = (home: Home, env: NodeJS.ProcessEnv): Store => ({
  home,
  env,
  queue: openSqliteQueue(home, async () => (await import('./reindex.js')).entriesOnDisk(home)),
});
