import {mkdirSync} from 'node:fs';
import {watch} from 'chokidar';
import {toProblem} from '../core/errors.js';
import type {Problem, ServicePolicy} from '../core/generated/types.js';
import type {Home} from '../core/home.js';
import {loadPolicy} from '../core/policy.js';

export type LivePolicy = {
  readonly current: ServicePolicy;
  /** Why the files as they are now could not be taken. */
  readonly problem: Problem | null;
  close(): Promise<void>;
};

/** The service's policy, read again whenever the home's files change. A bad edit keeps the last good one. */
export async function livePolicy(home: Home, onChange: () => void): Promise<LivePolicy> {
  mkdirSync(home.policies, {recursive: true});
  const live = {
    current: (await loadPolicy(home)).service,
    problem: null as Problem | null,
    close: () => watcher.close(),
  };
  async function reload(): Promise<void> {
    try {
      Object.assign(live, {current: (await loadPolicy(home)).service, problem: null});
    } catch (error) {
      live.problem = toProblem(error);
    }
    onChange();
  }
  const watcher = watch(home.policies, {
    ignoreInitial: true,
    depth: 0,
    awaitWriteFinish: {stabilityThreshold: 100, pollInterval: 25},
  });
  watcher.on('all', reload).on('ready', reload).on('error', reload);
  return live;
}
