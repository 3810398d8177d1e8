import type {Failure, Step} from '../../core/generated/types.js';
import {formatSpan, toMs} from '../../core/time.js';
import type {RunState} from '../../runs/state.js';
import {policyOf} from './facts.js';

/** The wait before the next try, or undefined when the tries are spent. */
export function backoffOf(run: RunState, failure: Failure, chance: number): number | undefined {
  const {classes, jitter, max_recoveries, max_in_a_row} = policyOf(run).recovery;
  const wait = classes[failure.class].backoff[run.failuresInARow.filter(kind => kind === failure.class).length - 1];
  if (
    !wait ||
    run.recoveries >= Math.min(max_recoveries, run.task.maxRetries ?? max_recoveries) ||
    run.failuresInARow.length >= max_in_a_row
  )
    return undefined;
  return Math.round(toMs(wait) * (1 + jitter * chance));
}

/** How long after it became a dead letter a run is tried again, if it is. */
export function revivalAfter(run: RunState): number | undefined {
  const mayPass = run.failures.at(-1)?.class === 'transient' && run.task.maxRetries === undefined && !run.task.parent;
  const wait = mayPass ? policyOf(run).recovery.revive[run.revivals] : undefined;
  return wait === undefined ? undefined : toMs(wait);
}

export function giveUp(run: RunState, {class: kind, ...problem}: Failure): Step {
  const state = policyOf(run).recovery.classes[kind].end;
  const wait = state === 'dead_letter' ? revivalAfter(run) : undefined;
  const later = wait === undefined ? '' : ` A running service tries again after ${formatSpan(wait)}.`;
  return {type: 'stop', state, problem: {...problem, next: problem.next + later}};
}
