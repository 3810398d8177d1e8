import {readdirSync, renameSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {ifPresent} from '../../core/files.js';
import type {Home} from '../../core/home.js';
import {tryLock} from '../../core/lock.js';
import {removeTree} from '../../sandbox/remove.js';

const foldersIn = (dir: string): string[] =>
  (ifPresent(() => readdirSync(dir, {withFileTypes: true})) ?? []).flatMap(entry =>
    entry.isDirectory() ? join(dir, entry.name) : [],
  );

/** Removes gate checkouts that are free and have not been used for a time, and gives their folders. They hold no work. */
export async function reclaimGateCheckouts(home: Home, idleMs: number, dryRun = false): Promise<string[]> {
  const slots = foldersIn(join(home.dir, 'gates'))
    .flatMap(foldersIn)
    .filter(dir => /\/\d+$/.test(dir));
  const removed: string[] = [];
  for (const dir of slots) {
    const lock = tryLock(`${dir}.lock`);
    if (!lock) continue;
    try {
      if (Date.now() - (ifPresent(() => statSync(dir).mtimeMs) ?? Date.now() + 1) < idleMs) continue;
      removed.push(dir);
      if (dryRun) continue;
      // Moved first, so that a crash cannot leave half a set-up that looks whole.
      await removeTree(`${dir}.trash`);
      renameSync(dir, `${dir}.trash`);
      await removeTree(`${dir}.trash`);
    } finally {
      lock.release();
    }
  }
  return removed;
}
