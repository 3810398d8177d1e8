import type {Failure, Step} from '../../core/generated/types.js';
import {toMs} from '../../core/time.js';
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

export const giveUp = (run: RunState, {class: kind, ...problem}: Failure): Step => ({
  type: 'stop',
  state: policyOf(run).recovery.classes[kind].end,
  problem,
});
