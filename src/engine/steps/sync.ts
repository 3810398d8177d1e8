import type {RunEvent} from '../../core/generated/types.js';
import {some} from '../../core/text.js';
import {fetchBase} from '../../git/base.js';
import {isAncestor} from '../../git/merge.js';
import {prepared, type StepContext} from '../step-context.js';
import {mergeInto} from './starting-point.js';

export const conflictNote = (conflicts: readonly string[], what: string): string =>
  `Merging ${what} into your work conflicted in: ${some(conflicts, 50)}. Text files hold conflict markers; ` +
  'a binary or deleted file holds one side. Resolve each so that both changes keep their purpose.';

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
  const events: RunEvent[] = [
    {...history, base: latest, ...(hasNoCommits ? {head: latest.commit} : {merging: latest.commit})},
    {type: 'tree.moving', from: tree, to: merged.tree, why: 'merge'},
  ];
  if (merged.conflicts.length > 0) {
    const text = conflictNote(merged.conflicts, `the latest ${base.branch}`);
    events.push({type: 'note.added', note: {kind: 'conflict', role: 'implementer', text, attachments: []}});
  }
  run.record(...events);
}
