import {plural} from '../../core/text.js';
import {ask} from '../dialogs/ask.js';
import {notify, type Room} from '../state/room.js';
import {hint} from '../text/marks.js';

/** Leaves. A service that is this room's alone goes too, unless it has work and the person keeps it. */
export async function quit(room: Room): Promise<void> {
  const {service} = room;
  const {close} = room.host;
  if (!service || !(await service.isOursAlone())) return close();
  const {counts} = await room.control.board({limit: 1});
  const inHand = counts.queued + counts.running + counts.testing;
  const stop = async (farewell?: string): Promise<void> => {
    notify(room, 'info', 'Stopping the service…');
    await service.stop();
    close(farewell);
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
