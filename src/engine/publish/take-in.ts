import type {RunEvent} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {treeOf} from '../../git/commit.js';
import {isAncestor, mergeBase} from '../../git/merge.js';
import type {RunState} from '../../runs/state.js';
import {prepared} from '../step-context.js';
import {mergeInto} from '../steps/starting-point.js';
import {conflictNote} from '../steps/sync.js';

/** Merges what others have pushed to the run's branch into its work, which then goes through the gates again. */
export async function takeIn(run: RunState, scope: Scope, theirs: string, baseTip: string): Promise<RunEvent[]> {
  const {base, head, tree} = prepared(run);
  const [merged, isAhead, fork] = await Promise.all([
    mergeInto(scope, {commit: head, tree}, theirs),
    isAncestor(scope, head, theirs),
    mergeBase(scope, baseTip, theirs),
  ]);
  // GitHub's "Update branch" merges the base in, and that is not this run's change.
  const hasNewBase = fork !== undefined && (await isAncestor(scope, base.commit, fork));
  const text = conflictNote(merged.conflicts, 'the commits that others pushed to its branch');
  const note: RunEvent = {type: 'note.added', note: {kind: 'conflict', role: 'implementer', text, attachments: []}};
  return [
    {
      type: 'history.changed',
      base: hasNewBase ? {...base, commit: fork, tree: await treeOf(scope, fork)} : base,
      tip: run.tip,
      ...(isAhead ? {head: theirs, merging: null} : {head, merging: theirs}),
      why: 'remote',
    },
    {type: 'tree.moving', from: tree, to: merged.tree, why: 'merge'},
    ...(merged.conflicts.length > 0 ? [note] : []),
  ];
}
