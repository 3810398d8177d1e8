import type {Repo} from '../../core/generated/types.js';
import type {RunState} from '../../runs/state.js';
import {riskOf, verdictsOf} from './facts.js';

export type Clearance = {readonly consent: string} | {readonly withheld: 'high-risk' | 'never' | 'ask'};

/** Whose consent lets the run's present tree be pushed, or why it may not be. */
export function clearanceOf(run: RunState, setting: Repo['publish']): Clearance {
  if (riskOf(run).risk === 'high') return {withheld: 'high-risk'};
  if (setting === 'never') return {withheld: 'never'};
  const consent = run.pushed?.consent ?? run.publisher ?? (setting === 'auto' ? 'auto' : undefined);
  return consent === undefined ? {withheld: 'ask'} : {consent};
}

/** The present tree is committed and on its way out. */
export const isOutgoing = (run: RunState): boolean => run.outgoing?.tree === run.tree && riskOf(run).risk !== 'high';

/** The evidence that is missing, flaky or was waived. Any of it makes the pull request a draft. */
export const doubtsOf = (run: RunState): string[] =>
  verdictsOf(run).flatMap(({gate, verdict, checks}) => [
    ...(verdict === 'unavailable' || verdict === 'unchecked' ? [`the ${gate} gate is ${verdict}`] : []),
    ...checks
      .filter(({status}) => ['flaky', 'failed_on_base', 'cannot_run'].includes(status))
      .map(({name, status}) => `the check "${name}" is marked ${status.replaceAll('_', ' ')}`),
  ]);
