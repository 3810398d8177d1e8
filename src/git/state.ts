import {copyFileSync, mkdirSync, statSync, utimesSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {hashOf} from '../core/hash.js';
import {withLock} from '../core/lock.js';
import type {Scope} from '../core/scope.js';

/** Where our index of a run's workspace lives, with the notes that lie beside it. */
export const stateDir = (scope: Scope): string => join(scope.home.dir, 'git', scope.runId);

/** The path, once its folder exists. */
export function ready(path: string): string {
  mkdirSync(dirname(path), {recursive: true});
  return path;
}

/** One at a time for each key, across processes. A lock file can never be deleted safely, so keys share a fixed set. */
export const inTurn = <T>(scope: Scope, kind: 'workspace' | 'fetch', key: string, work: () => Promise<T>): Promise<T> =>
  withLock(ready(join(scope.home.dir, 'git', 'locks', `${kind}-${hashOf(key).slice(0, 3)}`)), work, scope.signal);

/** Git re-reads the files that are as new as the index, so a copy that looked newer would hide a quick edit. */
export function copyIndex(from: string, to: string): void {
  const {atime, mtime} = statSync(from);
  copyFileSync(from, ready(to));
  utimesSync(to, atime, new Date(mtime.getTime() - 1));
}
