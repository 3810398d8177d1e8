import {chmodSync, lstatSync, readdirSync, type Stats} from 'node:fs';
import {setImmediate as breathe} from 'node:timers/promises';
import {pathIn, type RawName} from '../../git/names.js';
import {removeTree} from '../../sandbox/remove.js';

/** A stamp for everything under a folder, parents first. No command can change a file and keep its ctime. */
export type Survey = Map<RawName, string>;

export const FOLDER = '/';

const stampOf = (stat: Stats): string => (stat.isDirectory() ? FOLDER : `${stat.ino}:${stat.ctimeMs}:${stat.size}`);

type Visit = (name: RawName, stat: Stats) => boolean;

/** Synchronous calls are several times quicker, so it uses those and pauses now and then. Links are not followed. */
async function walk(root: string, enter: Visit): Promise<void> {
  const folders = [''];
  let seen = 0;
  for (const folder of folders) {
    for (const entry of readdirSync(pathIn(root, folder), 'latin1')) {
      const name = folder + entry;
      const stat = lstatSync(pathIn(root, name));
      if (++seen % 2000 === 0) await breathe();
      if (!enter(name, stat) || !stat.isDirectory()) continue;
      if ((stat.mode & 0o700) !== 0o700) chmodSync(pathIn(root, name), 0o755);
      folders.push(`${name}/`);
    }
  }
}

export async function survey(root: string): Promise<Survey> {
  const found: Survey = new Map();
  await walk(root, (name, stat) => found.set(name, stampOf(stat)).has(name));
  return found;
}

/** Removes all that is new or altered since the survey, and counts what remains. */
export async function prune(root: string, trusted: Survey): Promise<number> {
  let kept = 0;
  const doomed: RawName[] = [];
  await walk(root, (name, stat) => {
    const intact = trusted.get(name) === stampOf(stat);
    if (intact) kept++;
    else doomed.push(name);
    return intact;
  });
  for (const name of doomed) await removeTree(pathIn(root, name));
  return kept;
}
