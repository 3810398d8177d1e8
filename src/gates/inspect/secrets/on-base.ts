import type {Finding} from '../../../core/generated/types.js';
import {gitFailure, type Place, tryGit} from '../../../git/git.js';
import {gravestFirst} from '../finding.js';
import type {Candidate} from './added.js';

/** Git tries each on every line of the base. Candidates past this many are taken to be new. */
const MOST_NEEDLES = 200;
const GREP = ['grep', '-F', '-f', '-', '-o', '-h', '-a', '--no-line-number', '--no-column', '--no-color'];

/** Leaves out secrets that the base already has: moving, copying or reformatting one is not a new leak. */
export async function newSecrets(place: Place, base: string, candidates: Candidate[]): Promise<Finding[]> {
  const asked = candidates.toSorted((a, b) => gravestFirst(a.finding, b.finding)).flatMap(({needles}) => needles);
  const needles = [...new Set(asked)].filter(needle => !needle.includes('\0')).slice(0, MOST_NEEDLES);
  let old = new Set<string>();
  if (needles.length > 0) {
    // On standard input, since anyone on the machine can read arguments.
    const exit = await tryGit(place, [...GREP, base], {input: `${needles.join('\n')}\n`});
    if (exit.code > 1 && !exit.cut) throw gitFailure(GREP, exit);
    old = new Set(exit.stdout.toString().split('\n'));
  }
  return candidates
    .filter(({needles}) => needles.length === 0 || !needles.every(needle => old.has(needle)))
    .map(({finding}) => finding);
}
