import type {Pause, RunEvent} from '../core/generated/types.js';
import {loadPolicy} from '../core/policy.js';
import {compact} from '../core/text.js';
import {formatClock} from '../core/time.js';
import {activePauses, endPause, recordHome} from '../runs/home-journal.js';
import {runtimeFor} from '../runtime/runtimes.js';
import type {StepContext} from './step-context.js';
import type {Store} from './store.js';

const WINDOWS = {
  five_hours: {ms: 5 * 3_600_000, name: 'five hours'},
  day: {ms: 24 * 3_600_000, name: 'a day'},
} as const;

export const deferral = (pause: Pause): RunEvent => ({
  type: 'run.deferred',
  pause,
  next:
    pause.until === null
      ? 'It goes on by itself once you have logged in; `harness retry` tries at once.'
      : `It goes on by itself at ${formatClock(pause.until)}.`,
});

/** Pauses a provider for every run. The pause outlives the service. */
export async function pauseProvider({home}: Store, pause: Pause): Promise<Pause> {
  await recordHome(home, {type: 'pause.started', pause});
  return pause;
}

/** Ceilings are the user's wish for today, so they come from the present policy and not the pinned one. */
export async function ceilingPause(
  {home, queue}: Store,
  repo: string | undefined,
  now = Date.now(),
): Promise<Pause | undefined> {
  const {overall, per_repo} = (await loadPolicy(home)).service.tokens;
  for (const [ceilings, of] of repo
    ? ([
        [overall, undefined],
        [per_repo, repo],
      ] as const)
    : ([[overall, undefined]] as const)) {
    for (const window of ['day', 'five_hours'] as const) {
      const ceiling = ceilings[window];
      if (ceiling === null) continue;
      const turns = await queue.spending(now - WINDOWS[window].ms, of);
      let spent = turns.reduce((sum, turn) => sum + turn.tokens, 0);
      if (spent < ceiling) continue;
      const lastToExpire = turns.find(turn => {
        spent -= turn.tokens;
        return spent < ceiling;
      });
      const message = `The ceiling of ${compact(ceiling)} tokens in ${WINDOWS[window].name}${of ? ' for this repository' : ''} is reached.`;
      return {kind: 'ceiling', provider: null, until: (lastToExpire?.at ?? now) + WINDOWS[window].ms + 1, message};
    }
  }
  return undefined;
}

/** Why no model turn may start now, if there is a reason. */
export async function pauseInForce({store, scope}: Pick<StepContext, 'store' | 'scope'>): Promise<Pause | undefined> {
  const {provider, problem, stamp} = await (await runtimeFor(scope.project.runtime)).account(scope);
  for (const pause of activePauses(store.home).filter(pause => pause.provider === provider)) {
    if (pause.kind !== 'login' || pause.stamp === stamp) return pause;
    await endPause(store.home, pause);
  }
  if (problem)
    return pauseProvider(store, {
      kind: 'login',
      provider,
      until: null,
      message: `${problem.message} ${problem.next}`,
      stamp,
    });
  return ceilingPause(store, scope.repo);
}
