import type {RunEvent} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {isAncestor} from '../../git/merge.js';
import type {RunState} from '../../runs/state.js';
import {prepared} from '../step-context.js';
import {baseUnder, mergeEvents} from '../steps/merging.js';
import {mergeInto} from '../steps/starting-point.js';

/** Merges what others have pushed to the run's branch into its work, which then goes through the gates again. */
export async function takeIn(run: RunState, scope: Scope, theirs: string, baseTip: string): Promise<RunEvent[]> {
  const {base, head, tree} = prepared(run);
  const [merged, isAhead, under] = await Promise.all([
    mergeInto(scope, {commit: head, tree}, theirs),
    isAncestor(scope, head, theirs),
    baseUnder(scope, base, baseTip, theirs),
  ]);
  return [
    {
      type: 'history.changed',
      base: under,
      tip: run.tip,
      ...(isAhead ? {head: theirs, merging: null} : {head, merging: theirs}),
      why: 'remote',
    },
    ...mergeEvents(tree, merged, 'the commits that others pushed to its branch'),
  ];
}
