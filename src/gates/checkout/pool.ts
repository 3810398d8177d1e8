import {existsSync, mkdirSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {type Lock, lockAny, tryLock} from '../../core/lock.js';
import type {Scope} from '../../core/scope.js';
import {repoKey} from '../../git/repo.js';

/** One gate checkout of a repository. Commands can write `box`, and see nothing else of it. */
export type Slot = {
  /** The folder of all the repository's slots. */
  readonly pool: string;
  readonly dir: string;
  /** Holds `work`, the checkout, and `cache`. */
  readonly box: string;
  readonly work: string;
  /** Its last user was killed before it could finish. */
  readonly abandoned: boolean;
};

/** The tether gives an orphan one second to end. */
const ORPHANS_GONE_MS = 1500;

export async function waitFor(scope: Scope, paths: readonly string[], what: string): Promise<Lock & {path: string}> {
  for (const path of paths) {
    const lock = tryLock(path);
    if (lock) return {...lock, path};
  }
  scope.report(`waiting for ${what}`);
  return lockAny(paths, scope.signal);
}

/** Takes a turn among the suites of the home, and then the first free slot of the repository: the one used most. */
export async function withSlot<T>(scope: Scope, use: (slot: Slot) => Promise<T>): Promise<T> {
  const gates = join(scope.home.dir, 'gates');
  const pool = join(gates, repoKey(scope.repo));
  mkdirSync(pool, {recursive: true});
  const locksIn = (dir: string): string[] =>
    Array.from({length: scope.policy.service.max_suites}, (_, n) => join(dir, `${n}.lock`));
  const turn = await waitFor(scope, locksIn(gates), 'other checks to finish');
  let lock: (Lock & {path: string}) | undefined;
  try {
    lock = await waitFor(scope, locksIn(pool), 'a gate checkout');
    const dir = lock.path.replace(/\.lock$/, '');
    const [box, busy] = [join(dir, 'box'), join(dir, 'busy')];
    const abandoned = existsSync(busy);
    if (abandoned) await sleep(ORPHANS_GONE_MS, undefined, {signal: scope.signal});
    mkdirSync(box, {recursive: true});
    writeFileSync(busy, '');
    return await use({pool, dir, box, work: join(box, 'work'), abandoned}).finally(() => rmSync(busy, {force: true}));
  } finally {
    lock?.release();
    turn.release();
  }
}
