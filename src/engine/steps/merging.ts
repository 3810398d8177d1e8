import type {Base, RunEvent} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {some} from '../../core/text.js';
import {treeOf} from '../../git/commit.js';
import {isAncestor, type Merge, mergeBase} from '../../git/merge.js';

/** Whoever merged the base branch into `tip`, or rebased it, has moved its base too: that is not the run's change. */
export async function baseUnder(scope: Scope, base: Base, baseTip: string, tip: string): Promise<Base> {
  const fork = await mergeBase(scope, baseTip, tip);
  if (!fork || fork === base.commit || !(await isAncestor(scope, base.commit, fork))) return base;
  return {...base, commit: fork, tree: await treeOf(scope, fork)};
}

export const conflictNote = (conflicts: readonly string[], what: string): string =>
  `Merging ${what} into your work conflicted in: ${some(conflicts, 50)}. Text files hold conflict markers; ` +
  'a binary or deleted file holds one side. Resolve each so that both changes keep their purpose.';

/** Brings the merge of `what` to the workspace, and its conflicts to the implementer. */
export function mergeEvents(from: string, {tree, conflicts}: Merge, what: string): RunEvent[] {
  const moving: RunEvent = {type: 'tree.moving', from, to: tree, why: 'merge'};
  if (conflicts.length === 0) return [moving];
  const text = conflictNote(conflicts, what);
  return [moving, {type: 'note.added', note: {kind: 'conflict', role: 'implementer', text, attachments: []}}];
}
