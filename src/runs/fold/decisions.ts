import type {Step} from '../../core/generated/types.js';
import {plus, type RunState} from '../state.js';
import {enter, type Handlers, type Patch, withLoop} from './patches.js';

function spendGrant(run: RunState): Patch {
  if (!run.grant) return {};
  let next: RunState = {...run, grant: null, approvals: [...run.approvals, run.grant]};
  for (const {loop, extends: amount} of run.grant.reasons) {
    if (!amount) continue;
    if (!loop) next = {...next, extra: plus(next.extra, amount)};
    else {
      const loops = withLoop(next, loop, ({extra}) => ({extra: plus(extra, amount), seen: []}));
      next = {...next, loops, repairs: next.repairs - amount.turns};
    }
  }
  return next;
}

/** Steps that need nothing of the outside world take effect by being decided. */
export const DECISIONS: Partial<Handlers<Step>> = {
  widen: (_run, {why}) => ({widened: why}),
  'use-grant': spendGrant,
  'drop-grant': () => ({grant: null}),
  repair: (run, {loop, key, capped, text}) => ({
    loops: withLoop(run, loop, ({spent, seen}) => ({spent: plus(spent, {turns: 1}), seen: [...seen, key]})),
    repairs: run.repairs + (capped ? 1 : 0),
    notes: [
      ...run.notes,
      {kind: 'repair', role: loop === 'ci' ? 'ci-repair' : 'implementer', text, attachments: [], loop},
    ],
    ...(loop === 'comments' && {feedback: run.feedback.map(feedback => ({...feedback, isSent: true}))}),
  }),
  ask: (_run, {wait}) => ({...enter(wait.kind === 'approval' ? 'awaiting_approval' : 'awaiting_input'), wait}),
  retry: ({failure, recoveries}, {at}) => ({
    ...enter('retry_wait'),
    error: failure && {code: failure.code, message: failure.message, next: failure.next},
    readyAt: at,
    failure: null,
    recoveries: recoveries + 1,
  }),
  stop: (_run, {state, problem}) => ({...enter(state), error: problem, failure: null}),
};
