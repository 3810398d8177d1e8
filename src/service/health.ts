import {toProblem} from '../core/errors.js';
import type {Problem} from '../core/generated/types.js';
import type {Home} from '../core/home.js';
import type {Log} from '../core/log.js';
import {probeDisk} from '../engine/disk.js';

/** Failures of the machine, as against those of a task. After a few in a row the workers rest until a probe succeeds. */
export type Health = {
  readonly problem: Problem | null;
  failed(error: unknown, tag: string, runId?: string): void;
  succeeded(): void;
  /** When work may be tried again; zero once it may. */
  restingUntil(): number;
};

const LONGEST_REST_MS = 30_000;

export function trackHealth(home: Home, log: Log, degradeAfter: () => number): Health {
  let failures = 0;
  let until = 0;
  let problem: Problem | null = null;
  const health: Health = {
    get problem() {
      return problem;
    },
    failed(error, tag, runId) {
      log('error', tag, error instanceof Error ? (error.stack ?? error.message) : String(error), runId);
      until = Date.now() + Math.min(250 * 2 ** failures, LONGEST_REST_MS);
      if (++failures >= degradeAfter()) problem = toProblem(error);
    },
    succeeded() {
      failures = 0;
    },
    restingUntil() {
      if (until === 0 || Date.now() < until) return until;
      try {
        probeDisk(home);
        if (problem) log('info', 'health', 'recovered');
        [until, problem] = [0, null];
      } catch (error) {
        health.failed(error, 'health');
      }
      return until;
    },
  };
  return health;
}
