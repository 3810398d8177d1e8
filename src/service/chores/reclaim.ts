import {messageOf} from '../../core/errors.js';
import type {RunView, ServicePolicy} from '../../core/generated/types.js';
import {toMs} from '../../core/time.js';
import {scopeOf} from '../../engine/step-context.js';
import type {Store} from '../../engine/store.js';
import {tend} from '../../engine/tend.js';
import {treeOf} from '../../git/commit.js';
import {reclaimWorkspace} from '../../git/reclaim.js';
import {dropRunRefs} from '../../git/refs.js';
import {isOver} from '../../runs/state.js';

export type Reclaimed = {
  readonly id: string;
  readonly repo: string;
  readonly workspace: string;
  readonly removed: boolean;
  /** Where its content is saved. */
  readonly ref: string | null;
  readonly why: string | null;
  readonly bytes: number;
};

export const isPastRetention =
  ({retention}: ServicePolicy, now: number) =>
  (run: RunView): boolean =>
    now - run.since >
    toMs(run.landed ? retention.landed : run.state === 'completed' ? retention.completed : retention.stopped);

/** Removes the worktrees of finished runs, each after saving its content under a ref. Reopening a run brings it back. */
export async function reclaim(store: Store, isDue: (run: RunView) => boolean, dryRun = false): Promise<Reclaimed[]> {
  const finished = await store.queue.list({landed: true, hasWorkspace: true, buckets: ['ready', 'stopped']});
  const results: Reclaimed[] = [];
  for (const {id, repo} of finished.filter(isDue)) {
    await tend(store, id, async run => {
      const {workspace, state} = run.state;
      if (!workspace || workspace.inPlace || !isOver(state)) return;
      const scope = await scopeOf(store, run.state);
      const result = await reclaimWorkspace(scope, workspace, {dryRun}).catch(error => ({
        removed: false,
        ref: null,
        why: scope.mask(messageOf(error)),
        bytes: 0,
      }));
      results.push({id, repo, workspace: workspace.dir, ...result});
      if (!result.removed || dryRun) return;
      run.record({type: 'workspace.removed', ref: result.ref, tree: result.ref && (await treeOf(scope, result.ref))});
      // The trees between its turns would otherwise pile up in the user's repository for good.
      await dropRunRefs(scope, ({type, object}) => type === 'tree' && object !== run.state.tree);
    });
  }
  return results;
}
