import {HarnessError} from '../core/errors.js';
import {hashOf} from '../core/hash.js';
import {inBatches} from './batch.js';
import type {Scratch} from './scratch.js';

/** The paths that differ between two trees. A rename counts as both of its names. */
export type Footprint = {
  readonly files: Set<string>;
  /** Those files, and the folders that are gone. */
  readonly claimed: Set<string>;
  /** For the files that were only edited: their modes and contents, before and after. */
  readonly edits: Map<string, string>;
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
 * The paths where two changes to one tree meet. With none they are sure to merge cleanly: every conflict needs a path
 * that both changed, a file where the other has a folder, or a new file in a folder that the other moved, and git takes
 * a folder as moved only when it is gone.
 */
export const contested = (a: Footprint, b: Footprint): string[] => [
  ...common(a.claimed, b.claimed),
  ...common(a.claimed, b.folders),
  ...common(a.folders, b.claimed),
];

/**
 * Names all that a merge depends on, when the changes meet only in files that both edited in place. Such a file is no
 * end of a rename, so nothing elsewhere in the trees has a say in it.
 */
export function essenceOf(a: Footprint, b: Footprint, paths: readonly string[]): string | undefined {
  const edits = paths.toSorted().map(path => [path, a.edits.get(path), b.edits.get(path)]);
  return edits.flat().every(Boolean) ? hashOf(edits) : undefined;
}

const RECORD = /([0-9a-f]+ [0-9a-f]+)\n|:((\d+) (\d+) [^\0]+)\0([^\0]+)\0/gy;
const FOLDER = '040000';

async function diff(scratch: Scratch, spans: readonly string[]): Promise<Footprint[]> {
  const args = ['diff-tree', '--stdin', '-r', '-t', '-z', '--no-renames', '--ignore-submodules=none'];
  const found: Footprint[] = [];
  for (const [, header, record = '', before, after, path = ''] of (await scratch.git(args, spans))
    .toString()
    .matchAll(RECORD)) {
    if (header) {
      found.push({files: new Set(), claimed: new Set(), edits: new Map(), folders: new Set()});
      continue;
    }
    const {files, claimed, edits, folders} = found.at(-1) as Footprint;
    (after === FOLDER ? folders : claimed).add(path);
    if (before === FOLDER || after === FOLDER) continue;
    files.add(path);
    if (record.endsWith('M')) edits.set(path, record);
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
