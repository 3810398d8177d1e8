import type {Pause} from '../../core/generated/types.js';
import {toMs} from '../../core/time.js';
import type {Runtime} from '../../runtime/runtime.js';
import {pauseProvider} from '../admission.js';
import type {StepContext} from '../step-context.js';

type Refusal = Extract<Awaited<ReturnType<Runtime['run']>>, {type: 'login' | 'quota'}>;

/** A provider that turned one turn away would turn them all away, so it is paused for every run. */
export async function pauseAfter({store, scope}: StepContext, runtime: Runtime, refusal: Refusal): Promise<Pause> {
  const {provider, stamp} = await runtime.account(scope);
  if (refusal.type === 'login') {
    const message = scope.mask(`${refusal.problem.message} ${refusal.problem.next}`);
    return pauseProvider(store, {kind: 'login', provider, until: null, message, stamp});
  }
  // A reset time that has already passed must not turn into a stream of calls.
  const until =
    refusal.resetsAt && refusal.resetsAt > Date.now()
      ? refusal.resetsAt
      : Date.now() + toMs(scope.policy.recovery.quota_wait);
  return pauseProvider(store, {kind: 'quota', provider, until, message: scope.mask(refusal.message)});
}
