import {fetchBase} from '../../git/base.js';
import {isAncestor} from '../../git/merge.js';
import {prepared, type StepContext} from '../step-context.js';
import {mergeEvents} from './merging.js';
import {mergeInto} from './starting-point.js';

/** Brings a run up to its base. Commits that exist are never rewritten: the next one merges the base in. */
export async function sync({run, scope}: StepContext): Promise<void> {
  const {base, head, tree} = prepared(run.state);
  const {tip, merging} = run.state;
  const latest = await fetchBase(scope, base.branch);
  const history = {type: 'history.changed', base, head, tip, merging, why: 'sync'} as const;
  const standsOn = merging ?? head;
  if (await isAncestor(scope, latest.commit, standsOn)) return run.record(history);
  const merged = await mergeInto(scope, {commit: standsOn, tree}, latest.commit);
  const hasNoCommits = tip === null && (await isAncestor(scope, head, latest.commit));
  run.record(
    {...history, base: latest, ...(hasNoCommits ? {head: latest.commit} : {merging: latest.commit})},
    ...mergeEvents(tree, merged, `the latest ${base.branch}`),
  );
}
