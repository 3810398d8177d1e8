import {internalCommit} from './commit.js';
import {gitAnswer, gitFailure, type Place, tryGit} from './git.js';
import {objectsOnly} from './layout.js';

export type Merge = {readonly tree: string; readonly conflicts: string[]};

/** A three-way merge that touches no file and runs no merge driver. Conflicted files hold markers. */
export async function mergeTrees(
  place: Place,
  {base, ours, theirs}: {readonly base: string; readonly ours: string; readonly theirs: string},
): Promise<Merge> {
  if (base === ours) return {tree: theirs, conflicts: []};
  if (base === theirs || ours === theirs) return {tree: ours, conflicts: []};
  // Before 2.40 git takes no merge base, so it is given a history with just that one.
  const commit = (tree: string, parents: string[]): Promise<string> =>
    internalCommit(place, {tree, parents, message: 'Merge side'}, '@0 +0000');
  const root = await commit(base, []);
  const [left, right] = await Promise.all([commit(ours, [root]), commit(theirs, [root])]);
  // Markers carry the names as given, and git reads a name in the form of `git describe` as the hash at its end.
  const sides = [`ours-0-g${left}`, `theirs-0-g${right}`];
  const args = ['-c', 'merge.renormalize=false', 'merge-tree', '--write-tree', '-z', '--name-only', '--no-messages'];
  const exit = await tryGit(place, [...args, ...sides], await objectsOnly(place));
  const [tree, ...conflicts] = exit.stdout.toString().split('\0').filter(Boolean);
  if (exit.code > 1 || !tree) throw gitFailure(args, exit);
  return {tree, conflicts};
}

/** Undefined when the two share no history, or a shallow clone does not reach back to it. */
export const mergeBase = (place: Place, a: string, b: string): Promise<string | undefined> =>
  gitAnswer(place, ['merge-base', '--end-of-options', a, b]);

export const isAncestor = async (place: Place, a: string, b: string): Promise<boolean> =>
  a === b || (await gitAnswer(place, ['merge-base', '--is-ancestor', '--end-of-options', a, b])) !== undefined;
