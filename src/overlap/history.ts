import {inBatches, isGitFailure} from './batch.js';
import {type Graph, graphOf} from './graph.js';
import type {Scratch} from './scratch.js';

export const isObjectId = (text: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

/** The newest commit that all the tips hold, if there is one. */
export async function commonAncestor(scratch: Scratch, tips: readonly string[]): Promise<string | undefined> {
  const exit = await scratch.tryGit(['merge-base', '--octopus', ...tips]);
  return exit.stdout.toString().trim() || undefined;
}

async function walk(scratch: Scratch, tips: readonly string[]): Promise<Graph> {
  if (tips.length === 0) return graphOf([], []);
  // Nothing before a common ancestor can be a merge base, so the age of the repository costs nothing.
  const floor = await commonAncestor(scratch, tips);
  const args = ['rev-list', '--topo-order', '--no-commit-header', '--format=%H %T %P', '--stdin'];
  const listed = await scratch.git(args, floor ? [...tips, `^${floor}^@`] : tips);
  const commits = listed
    .toString()
    .split('\n')
    .filter(Boolean)
    .map(line => {
      const [id = '', tree = '', ...parents] = line.trim().split(' ');
      return {id, tree, parents};
    });
  return graphOf(tips, commits);
}

/** The graph of these commits. One that is missing, or whose history is damaged, is left out of it. */
export async function readHistory(scratch: Scratch, commits: readonly string[]): Promise<Graph> {
  const tips = [...new Set(commits)].filter(isObjectId);
  try {
    return await walk(scratch, tips);
  } catch (error) {
    if (!isGitFailure(error)) throw error;
    const probed = await inBatches(tips, async some => {
      await scratch.git(['rev-list', '--quiet', '--stdin'], some);
      return [...some];
    });
    return walk(
      scratch,
      probed.filter(tip => typeof tip === 'string'),
    );
  }
}
