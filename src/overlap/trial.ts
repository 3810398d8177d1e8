import {HarnessError} from '../core/errors.js';
import {gitFailure} from '../git/git.js';
import {inBatches} from './batch.js';
import type {Scratch} from './scratch.js';

export type Trial = {
  readonly ours: string;
  readonly theirs: string;
  readonly clean: boolean;
  /** Conflicted files hold markers. */
  readonly tree: string;
  readonly files: readonly string[];
  /** Git's word for each conflict, such as `contents`, `binary` or `modify/delete`. */
  readonly conflicts: readonly {readonly kind: string; readonly path: string}[];
};

type Commits = readonly [ours: string, theirs: string];

const ARGS = ['merge-tree', '--write-tree', '--stdin', '--name-only'];
const USAGE_ERROR = 129;

/** Reads one merge from the NUL-separated fields that git-merge-tree(1) describes. */
function readTrial([ours, theirs]: Commits, next: () => string): Trial {
  // Git moves a file out of a folder's way to `path~commit`.
  const named = (path: string) => path.replace(`~${ours}`, '').replace(`~${theirs}`, '');
  const clean = next() === '1';
  const tree = next();
  const files = new Set<string>();
  const conflicts = [];
  for (let path = next(); path; path = next()) files.add(named(path));
  // The field that ends the messages is empty, but for the advice on submodules that some versions print into it.
  for (let count = clean ? '' : next(); /^\d+$/.test(count); count = next()) {
    const [path = ''] = Array.from({length: Number(count)}, next);
    const kind = /^CONFLICT ?\((.+)\)/.exec(next())?.[1];
    next();
    if (kind) conflicts.push({kind, path: named(path)});
  }
  // A conflict over where a folder went leaves no file unmerged.
  if (files.size === 0) for (const {path} of conflicts) files.add(path);
  return {ours, theirs, clean, tree, files: [...files].sort(), conflicts};
}

/** Merges each two commits as `git merge` would, without a worktree or an index. */
export const trialMerges = (scratch: Scratch, merges: readonly Commits[]): Promise<(Trial | Error)[]> =>
  inBatches(merges, async some => {
    const exit = await scratch.tryGit(ARGS, {input: some.map(commits => `${commits.join(' ')}\n`).join('')});
    if (exit.code === USAGE_ERROR) {
      const message = 'Finding overlap needs git 2.39 or newer.';
      throw new HarnessError({code: 'git-too-old', message, next: 'Upgrade git, then try again.'});
    }
    if (exit.code !== 0 || exit.cut) throw gitFailure(ARGS, exit);
    const fields = exit.stdout.toString().split('\0').values();
    return some.map(commits => readTrial(commits, () => fields.next().value ?? ''));
  });
