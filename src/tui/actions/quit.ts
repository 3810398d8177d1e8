import {setTimeout as sleep} from 'node:timers/promises';
import {plural} from '../../core/text.js';
import {ask} from '../dialogs/ask.js';
import {explain, type Room} from '../state/room.js';
import {hint} from '../text/marks.js';

/** Whatever is stuck, quitting waits no longer than this for it. */
const PATIENCE_MS = 10_000;

/** The runs that stopping the service would hold up, or undefined when it is not this room's to stop. */
async function runsInHand({acting, service, control}: Room): Promise<number | undefined> {
  // `a y q` typed in one go must still approve.
  await acting;
  if (!(await service?.isOursAlone())) return undefined;
  const {counts} = await control.board({limit: 1});
  return counts.queued + counts.running + counts.testing;
}

/** Leaves. A service that is this room's alone goes too, unless it has work and the person keeps it. */
export async function quit(room: Room): Promise<void> {
  const {service} = room;
  const {close} = room.host;
  // A home that cannot be read must not keep anyone in. Left alone, the service finishes its work and exits.
  const inHand = await Promise.race([
    runsInHand(room).catch(() => undefined),
    sleep(PATIENCE_MS, undefined, {ref: false}),
  ]);
  if (!service || inHand === undefined) return close();
  const stop = async (farewell?: string): Promise<void> => {
    close(await service.stop().then(() => farewell, explain));
  };
  const keep = async (): Promise<void> => {
    await service.keep();
    close('The service works on. `harness tui` comes back to it, and `harness service stop` ends it.');
  };
  if (inHand === 0) return stop();
  ask(room, {
    title: `Quit with ${plural(inHand, 'run')} in hand?`,
    rows: () => [
      hint('y', 'quit, and keep the work running in the background'),
      hint('s', 'quit and stop the service; the runs resume at the next start'),
    ],
    choices: [
      {key: 'y', label: 'keep running', run: keep},
      {key: 's', label: 'stop', run: () => stop('The service is stopping. Its runs resume at the next start.')},
    ],
  });
}
