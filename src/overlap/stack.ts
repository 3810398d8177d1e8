import {git, type Place} from '../git/git.js';
import type {Scratch} from './scratch.js';
import {trialMerges} from './trial.js';

export type Merged = {readonly commit: string; readonly tree: string};

/** Merges commits into `base` one after the other, and remembers each step. Undefined: they do not merge cleanly. */
export function stacker(scratch: Scratch, base: Merged): (commits: readonly string[]) => Promise<Merged | undefined> {
  const steps = new Map<string, Merged | undefined>();

  async function merge(ours: string, theirs: string): Promise<Merged | undefined> {
    const [trial] = await trialMerges(scratch, [[ours, theirs]]);
    if (!trial || trial instanceof Error || !trial.clean) return undefined;
    return {commit: scratch.commit(trial.tree, [ours, theirs]), tree: trial.tree};
  }

  return async commits => {
    let top: Merged | undefined = base;
    for (const commit of commits) {
      const key: string = `${top.commit} ${commit}`;
      if (!steps.has(key)) steps.set(key, await merge(top.commit, commit));
      top = steps.get(key);
      if (!top) return undefined;
    }
    return top;
  };
}

/** Copies what a trial merge made into the repository, where a gate checkout can read it. No ref names it. */
export async function exportTree(place: Place, scratch: Scratch, tree: string): Promise<void> {
  const pack = await scratch.git(['pack-objects', '--revs', '--local', '--stdout', '-q'], [tree]);
  await git(place, ['unpack-objects', '-q'], {input: pack});
}
