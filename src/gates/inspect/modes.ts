import {DIFF_TREE} from '../../git/diff.js';
import {git, type Place} from '../../git/git.js';

/** Changed paths that are, or were, an executable, a symbolic link or a submodule. */
export async function irregularPaths(place: Place, from: string, to: string): Promise<Set<string>> {
  const raw = await git(place, [...DIFF_TREE, '-z', '--raw', '--no-renames', from, to]);
  const entries = [...raw.matchAll(/:(\d{6} \d{6})[^\0]*\0([^\0]*)\0/g)];
  return new Set(entries.flatMap(([, modes = '', path = '']) => (/100755|1[26]0000/.test(modes) ? [path] : [])));
}
