import {setTimeout as sleep} from 'node:timers/promises';
import {HarnessError} from '../../core/errors.js';
import {installed} from '../../core/install.js';
import {shellQuote, shortHash} from '../../core/text.js';
import {stopwatch, toMs} from '../../core/time.js';
import type {Checkout} from '../checkout/checkout.js';
import {type Attempt, logName} from '../checks/attempt.js';
import type {Target} from './target.js';
import {openTunnel, type Tunnel} from './tunnel.js';

export type Failure = Pick<Attempt, 'output' | 'problem'>;

export type DevServer = {
  readonly dial: Tunnel['dial'];
  /** Its output, relative to the run's folder. */
  readonly log: string;
  /** Set once it has ended by itself, or has not come to listen in time. */
  readonly failure: () => Failure | undefined;
  /** A server that has just died takes a moment to be known for dead. This waits for that, and not for a live one. */
  settled(): Promise<void>;
  stop(): Promise<void>;
};

const NAME = 'dev-server';
const POLL_MS = 25;
const DYING_MS = 3000;
const STOP_MS = 30_000;

const stuck = (): HarnessError =>
  new HarnessError({
    code: 'dev-server-stuck',
    class: 'tool_failure',
    message: 'The dev server did not stop when asked, and was killed.',
    next: 'Retry the run.',
  });

/** Serves the tree that the checkout holds, and waits until it listens or fails. `kill` aborts the checkout's scope. */
export async function startDevServer(
  checkout: Checkout,
  {command, port}: Target,
  kill: (reason: Error) => void,
): Promise<DevServer> {
  const {scope} = checkout;
  const {start_timeout} = scope.policy.tools.frontend;
  const tunnel = await openTunnel(scope, checkout.slot.box);
  const words = [process.execPath, installed('bin', 'dev-server.mjs'), String(port), command].map(shellQuote);
  // The turn that uses it has a limit of its own.
  const job = {name: NAME, run: `exec ${words.join(' ')} ${tunnel.redirections}`, timeout: '365d'};
  const stage = shortHash(checkout.tree);
  let failure: Failure | undefined;
  const ended = checkout
    .execute(job, stage)
    .then(attempt => {
      failure = attempt;
    })
    .finally(tunnel.close);

  async function stop(): Promise<void> {
    tunnel.hangUp();
    const patience = stopwatch(STOP_MS, () => kill(stuck()));
    await ended.finally(patience.stop);
  }

  let isWaiting = true;
  async function listening(): Promise<void> {
    while (isWaiting && !(await tunnel.dial(port))?.destroy()) await sleep(POLL_MS);
  }

  let isLate = false;
  const clock = stopwatch(toMs(start_timeout), () => {
    isLate = true;
    stop().catch(() => {});
  });
  await Promise.race([listening(), ended]).finally(() => {
    isWaiting = false;
    clock.stop();
  });
  if (isLate) {
    await ended;
    failure = {...failure, output: `${failure?.output}\nNothing listened on port ${port} within ${start_timeout}.`};
  }
  async function settled(): Promise<void> {
    if (!(await tunnel.dial(port))?.destroy()) await Promise.race([ended, sleep(DYING_MS, undefined, {ref: false})]);
  }
  return {dial: tunnel.dial, log: logName(NAME, stage), failure: () => failure, settled, stop};
}
