import {setTimeout as sleep} from 'node:timers/promises';
import {errorCode} from './errors.js';
import {Database} from './sqlite.js';

export type Lock = {readonly release: () => void};

/**
 * A lock that the kernel holds, and drops when its process dies: it is never stale, and sleep does not expire it.
 * Node has no flock, so this is an exclusive transaction on an empty SQLite file. Nothing else in the
 * process may open that file, because closing any descriptor of it would drop the lock.
 */
export function tryLock(path: string, waitMs = 0): Lock | undefined {
  const db = new Database(path, {timeout: waitMs});
  try {
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return {release: () => void db.close()};
  } catch (error) {
    db.close();
    if (errorCode(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}

/** Takes the first of the locks that is free, waiting for one if need be. */
export async function lockAny(paths: readonly string[], signal?: AbortSignal): Promise<Lock & {readonly path: string}> {
  for (let wait = 5; ; wait = Math.min(wait * 2, 100)) {
    for (const path of paths) {
      const lock = tryLock(path);
      if (lock) return {...lock, path};
    }
    await sleep(wait, undefined, {signal});
  }
}

export async function withLock<T>(path: string, work: () => Promise<T> | T, signal?: AbortSignal): Promise<T> {
  const lock = await lockAny([path], signal);
  try {
    return await work();
  } finally {
    lock.release();
  }
}
