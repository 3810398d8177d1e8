import {badInput} from '../core/errors.js';
import type {SessionOptions} from './session.js';
import {type BackendOptions, startBackend} from './thread/backend.js';

/** Shows the control room, and resolves when it has closed. */
export async function openControlRoom(options: BackendOptions & SessionOptions): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || options.env.TERM === 'dumb') {
    const next = 'Run `harness serve` to work the queue without a screen, and `harness status` to look at it.';
    throw badInput('no-terminal', 'The control room needs a terminal, and this is not one.', next);
  }
  // The thread opens the home while this one loads Ink.
  const thread = startBackend(options);
  try {
    const {runSession} = await import('./session.js');
    const farewell = await runSession(thread, options);
    if (farewell) process.stdout.write(`${farewell}\n`);
  } finally {
    await thread.close();
  }
}
