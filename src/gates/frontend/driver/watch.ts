import {setTimeout as sleep} from 'node:timers/promises';
import type {BrowserContext, Request} from 'playwright-core';
import {LIMITS} from '../../../core/limits.js';
import {isOutside} from './fence.js';
import type {Launch, Sighting} from './protocol.js';

export type Watch = {
  /** An action begins, and may report as much as the last one. */
  renew(): void;
  /** Waits for the requests that the action started, and for what the page then does. */
  settle(): Promise<void>;
};

const QUIET_MS = 100;
const SETTLE_MS = 2000;

/** Reports what every page of the context logs, throws and asks for. */
export function watch(context: BrowserContext, launch: Launch, tell: (sighting: Sighting) => void): Watch {
  const counts = new Map<string, number>();
  const pending = new Set<Request>();
  let lastChange = 0;

  function see(kind: Sighting['kind'], text: string): void {
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    // harness masks a text before it cuts it, so this cut comes well after that one.
    if (count <= LIMITS.browserEntriesPerAction) tell({kind, text: text.slice(0, 10 * LIMITS.browserEntryChars)});
    else if (count === LIMITS.browserEntriesPerAction + 1)
      tell({kind: 'console', text: `[further ${kind} entries cut]`});
  }

  const finish = (request: Request): void => {
    if (pending.delete(request)) lastChange = performance.now();
  };
  context.on('console', message => see('console', `${message.type()}: ${message.text()}`));
  context.on('weberror', thrown => {
    const {stack, message} = thrown.error();
    see('page-error', stack?.includes(message) ? stack : message);
  });
  context.on('dialog', dialog => {
    see('console', `${dialog.type()} dialog, accepted: ${dialog.message()}`);
    dialog.accept().catch(() => {});
  });
  context.on('request', request => pending.add(request)).on('requestfinished', finish);
  context.on('response', response => {
    const text = `${response.request().method()} ${response.url()} ${response.status()}`;
    see(response.status() < 400 ? 'request' : 'failed-request', text);
  });
  context.on('requestfailed', request => {
    finish(request);
    const text = `${request.method()} ${request.url()}`;
    if (isOutside(request.url(), launch)) see('outside', text);
    else see('failed-request', `${text} ${request.failure()?.errorText}`);
  });

  return {
    renew() {
      counts.clear();
      // A stream of events never finishes, and should hold up only the action that opened it.
      pending.clear();
    },
    async settle() {
      const start = performance.now();
      lastChange = start;
      const isBusy = (): boolean => pending.size > 0 || performance.now() - lastChange < QUIET_MS;
      while (isBusy() && performance.now() - start < SETTLE_MS) await sleep(10);
    },
  };
}
