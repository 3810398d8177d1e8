import {HarnessError} from '../core/errors.js';
import {inBatches} from './batch.js';
import type {Scratch} from './scratch.js';

/** The paths that differ between two trees. A rename counts as both of its names. */
export type Footprint = {
  readonly files: Set<string>;
  /** Those files, and the folders that are gone. */
  readonly claimed: Set<string>;
  /** The folders that hold a change. */
  readonly folders: Set<string>;
};

/** By span. */
export type Footprints = Map<string, Footprint | Error>;

export const span = (fromTree: string, toTree: string): string => `${fromTree} ${toTree}`;

export function common(a: ReadonlySet<string>, b: ReadonlySet<string>): string[] {
  return a.size > b.size ? common(b, a) : [...a].filter(path => b.has(path));
}

/**
 * False only when two changes to one tree are sure to merge cleanly. Every conflict needs a path that both changed, a
 * file where the other has a folder, or a new file in a folder that the other moved; and git takes a folder as moved
 * only when it is gone.
 */
export const mayCollide = (a: Footprint, b: Footprint): boolean =>
  common(a.claimed, b.claimed).length + common(a.claimed, b.folders).length + common(a.folders, b.claimed).length > 0;

const RECORD = /([0-9a-f]+ [0-9a-f]+)\n|:(\d+) (\d+) [^\0]+\0([^\0]+)\0/gy;
const FOLDER = '040000';

async function diff(scratch: Scratch, spans: readonly string[]): Promise<Footprint[]> {
  const args = ['diff-tree', '--stdin', '-r', '-t', '-z', '--no-renames', '--ignore-submodules=none'];
  const found: Footprint[] = [];
  for (const [, header, before, after, path = ''] of (await scratch.git(args, spans)).toString().matchAll(RECORD)) {
    if (header) {
      found.push({files: new Set(), claimed: new Set(), folders: new Set()});
      continue;
    }
    const {files, claimed, folders} = found.at(-1) as Footprint;
    (after === FOLDER ? folders : claimed).add(path);
    if (before !== FOLDER && after !== FOLDER) files.add(path);
  }
  // Git passes over a line that does not name two trees, and still exits with 0.
  if (found.length === spans.length) return found;
  const next = 'Run `git fsck` to see what the repository has lost.';
  throw new HarnessError({code: 'git-failed', message: `git cannot read the trees ${spans[0]}`, next});
}

/** Adds the spans that are not known yet. */
export async function learnFootprints(scratch: Scratch, known: Footprints, spans: readonly string[]): Promise<void> {
  const wanted = [...new Set(spans)].filter(key => !known.has(key));
  const found = await inBatches(wanted, some => diff(scratch, some));
  for (const [index, footprint] of found.entries()) known.set(wanted[index] as string, footprint);
}
