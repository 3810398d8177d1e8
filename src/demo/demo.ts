import {startService} from '../control/service-process.js';
import {badInput} from '../core/errors.js';
import {enterRoom} from '../service/rooms.js';
import {openControlRoom} from '../tui/open.js';
import {setStage} from './stage.js';

const PACE_MS = 1200;

/** The real control room, engine, git and Codex binary. Only the model is scripted. */
export async function runDemo({verbose}: {verbose?: boolean}): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw badInput(
      'no-terminal',
      'The demo needs a terminal.',
      'Run `harness demo` in one; `harness serve` works without.',
    );
  }
  const {home, env, strike} = await setStage(PACE_MS);
  const room = enterRoom(home);
  try {
    await startService({home, env}, {verbose, ownerLeaves: 'finish'});
    await openControlRoom({home, env, verbose, banner: 'demo · scripted model', service: 'own'});
  } finally {
    room.leave();
    await strike();
  }
}
