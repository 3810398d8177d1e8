import {existsSync, truncateSync} from 'node:fs';
import {setTimeout as sleep} from 'node:timers/promises';
import {errorCode} from './errors.js';
import {Database} from './sqlite.js';

export type Lock = {readonly release: () => void};

function attempt(path: string, sql: string, waitMs = 0): Lock | undefined {
  const db = new Database(path, {timeout: waitMs});
  try {
    db.exec(sql);
    return {release: () => void db.close()};
  } catch (error) {
    db.close();
    if (errorCode(error) === 'SQLITE_BUSY') return undefined;
    if (errorCode(error) !== 'SQLITE_NOTADB') throw error;
    // Whatever was written into the file, its content means nothing.
    truncateSync(path);
    return attempt(path, sql, waitMs);
  }
}

/**
 * A lock that the kernel holds, and drops when its process dies: it is never stale, and sleep does not expire it.
 * Node has no flock, so this is an exclusive transaction on an empty SQLite file. Nothing else in the
 * process may open that file, because closing any descriptor of it would drop the lock.
 */
export const tryLock = (path: string): Lock | undefined =>
  attempt(path, 'PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');

/** A lock that others can see with `isHeld`. It waits a moment, so that their looking cannot turn it away. */
export const holdLock = (path: string): Lock | undefined =>
  attempt(path, 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE', 500);

export function isHeld(path: string): boolean {
  if (!existsSync(path)) return false;
  const look = attempt(path, 'PRAGMA schema_version');
  look?.release();
  return look === undefined;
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
