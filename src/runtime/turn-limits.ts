import {HarnessError} from '../core/errors.js';
import type {Scope} from '../core/scope.js';
import {stopwatch, toMs} from '../core/time.js';

export type TurnLimits = {
  /** Fires with the scope's reason, or with the error of the limit that was passed. Never after `release`. */
  readonly signal: AbortSignal;
  readonly abort: (reason: unknown) => void;
  /** The agent has shown a sign of life. */
  readonly touch: () => void;
  readonly release: () => void;
};

/** Ends a turn that is aborted, falls silent or goes on too long. */
export function limitTurn(scope: Scope): TurnLimits {
  const {stall_timeout, turn_timeout} = scope.policy.recovery;
  const controller = new AbortController();
  const abort = (reason: unknown): void => controller.abort(reason);
  const follow = (): void => abort(scope.signal.reason);
  const raise = (key: string): string => `raise \`${key}\` in policies/recovery.yaml of the harness home`;

  scope.signal.throwIfAborted();
  scope.signal.addEventListener('abort', follow);
  const silence = stopwatch(toMs(stall_timeout), () => {
    const message = `The agent did nothing for ${stall_timeout}.`;
    const next = `Retry the run. If its commands take that long, ${raise('stall_timeout')}.`;
    abort(new HarnessError({code: 'turn-stalled', class: 'runtime_failure', message, next}));
  });
  // Another try would spend as much again, so a person decides.
  const length = stopwatch(toMs(turn_timeout), () => {
    const message = `The agent's turn passed its limit of ${turn_timeout}. Its work so far is kept.`;
    const next = `Retry the run to let it go on, split the task, or ${raise('turn_timeout')}.`;
    abort(new HarnessError({code: 'turn-timeout', class: 'policy_block', message, next}));
  });
  const release = (): void => {
    scope.signal.removeEventListener('abort', follow);
    silence.stop();
    length.stop();
  };
  return {signal: controller.signal, abort, touch: silence.reset, release};
}
