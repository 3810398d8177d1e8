import {LIMITS} from '../core/limits.js';
import type {Mask} from '../core/mask.js';
import {head} from '../core/text.js';
import {readBlobs} from './blobs.js';
import type {Scratch} from './scratch.js';
import type {Trial} from './trial.js';

export type Hunk = {readonly file: string; readonly line: number; readonly ours: string; readonly theirs: string};

/** Markers are known by the commits that label them, so a file that quotes markers is not misread. */
function* hunksIn(text: string, {ours, theirs}: Trial): Generator<Omit<Hunk, 'file'>> {
  const hunk = new RegExp(`^(<+) ${ours}.*\\r?\\n([^]*?)^>+ ${theirs}`, 'gm');
  let [line, counted] = [1, 0];
  for (const {1: opening = '', 2: body = '', index} of text.matchAll(hunk)) {
    line += text.slice(counted, index).split('\n').length - 1;
    counted = index;
    const divider = new RegExp(`^={${opening.length}}\\r?\\n`, 'm').exec(body);
    if (divider)
      yield {line, ours: body.slice(0, divider.index), theirs: body.slice(divider.index + divider[0].length)};
  }
}

function textFiles({conflicts}: Trial): string[] {
  const binary = new Set(conflicts.filter(({kind}) => kind === 'binary').map(({path}) => path));
  const paths = conflicts.filter(({kind, path}) => kind === 'contents' && !binary.has(path)).map(({path}) => path);
  return [...new Set(paths)].sort().slice(0, LIMITS.overlapHunks);
}

/** The first hunks of each merge. */
export async function readHunks(scratch: Scratch, trials: readonly Trial[], mask: Mask): Promise<Map<Trial, Hunk[]>> {
  // Masked before it is cut, as half a secret would no longer be known for one. Copied, as a slice pins its whole file.
  const shown = (side: string) => Buffer.from(head(mask(side).replace(/\n$/, ''), LIMITS.overlapHunkChars)).toString();
  const found = new Map(trials.map(trial => [trial, [] as Hunk[]]));
  const wanted = [...found].flatMap(([trial, hunks]) => textFiles(trial).map(file => ({trial, file, hunks})));
  const names = wanted.map(({trial, file}) => `${trial.tree}:${file}`);
  await readBlobs(scratch, names, (index, text) => {
    const {trial, file, hunks} = wanted[index] as (typeof wanted)[number];
    for (const {line, ours, theirs} of hunksIn(text, trial)) {
      if (hunks.length === LIMITS.overlapHunks) break;
      hunks.push({file, line, ours: shown(ours), theirs: shown(theirs)});
    }
  });
  return found;
}
