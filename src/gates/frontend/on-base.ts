import type {Checkout} from '../checkout/checkout.js';
import {Actions, type Move} from './actions.js';
import type {DevServer} from './dev-server.js';
import type {Observed} from './judge.js';
import {BrowserRecord} from './record.js';
import type {Stage} from './stage.js';

/** The base's dev server in the place of the change's, when it starts. */
export async function serveBase(stage: Stage, checkout: Checkout): Promise<DevServer | undefined> {
  checkout.scope.report('starting the dev server on the base');
  await stage.clear();
  if (await checkout.hold(checkout.base.tree)) return undefined;
  const server = await stage.serve(checkout);
  return server.failure() ? undefined : server;
}

/** Takes the verifier's steps again on the base, with no model, so that nobody pays to repair an old fault. */
export async function replayOnBase(
  stage: Stage,
  checkout: Checkout,
  moves: readonly Move[],
): Promise<Observed | undefined> {
  const server = await serveBase(stage, checkout);
  if (!server) return undefined;
  const record = new BrowserRecord(checkout.scope, checkout.tree);
  const actions = await stage.attach(server, record);
  if (!(actions instanceof Actions)) return undefined;
  // The base lacks whatever the change adds, so some steps fail.
  for (const move of moves) await actions.repeat(move).catch(() => {});
  await server.settled();
  return {record, crash: server.failure()};
}
