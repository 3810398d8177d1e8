import {setTimeout as sleep} from 'node:timers/promises';
import {errorCode} from '../../core/errors.js';
import type {Backend} from '../thread/backend.js';
import {loadBoard} from './load-board.js';
import {type EmbeddedService, explain, notify, type Room} from './room.js';

/** The seconds that each start in a row is given to come up and stay up. After the last, a person must ask. */
const TRIES = [3, 10, 20];
const STEADY_SECONDS = 60;
const START_PATIENCE_MS = 2000;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}

type Services = Pick<Backend, 'startService' | 'keepService' | 'stopService' | 'otherRooms'>;

/** Starts the service unless one runs, and again when it dies. One that was told to stop is left stopped. */
export function embedService(room: Room, backend: Services): EmbeddedService & {readonly end: () => void} {
  let isOurs = false;
  let isWanted = true;
  let starting: Promise<void> = Promise.resolve();
  let [tries, wait, steady] = [0, 0, 0];

  const start = (note: string): void => {
    wait = TRIES[tries++] ?? 0;
    room.set({serviceNote: note});
    starting = backend.startService().then(
      started => {
        isOurs = started;
      },
      error => notify(room, 'error', explain(error)),
    );
  };
  const look = (): void => {
    const service = room.state.board?.service;
    wait--;
    // A killed service says nothing, so its process is asked after.
    if (service?.state === 'stopped' ? wait >= 0 : service?.pid && !isAlive(service.pid)) void loadBoard(room);
    steady = service?.state === 'stopped' ? 0 : steady + 1;
    if (steady > STEADY_SECONDS) tries = 0;
    if (service?.state !== 'stopped' || wait > 0) return;
    if (isWanted && tries < TRIES.length) start('died, starting again');
    else room.set({serviceNote: isWanted ? 'keeps dying: see service.log, R tries again' : 'stopped, R starts it'});
  };
  const unsubscribe = room.subscribe(before => {
    const [was, is] = [before.board?.service.state, room.state.board?.service.state];
    if (is === was) return;
    if (is === 'stopped') {
      // A quick stop can be over before it was seen draining.
      if (was && room.state.board?.service.wasKilled === false) isWanted = false;
      if (was) room.set({serviceNote: isWanted ? 'died' : 'stopped'});
    } else isWanted = is !== 'draining';
  });
  const timer = setInterval(look, 1000);
  const end = (): void => {
    clearInterval(timer);
    unsubscribe();
  };
  start('starting');

  return {
    end,
    revive() {
      if (room.state.board?.service.state !== 'stopped') return;
      [tries, isWanted] = [0, true];
      start('starting');
    },
    async isOursAlone() {
      // A start can wait long for an earlier service to drain. One that comes up after we have left leaves by itself.
      await Promise.race([starting, sleep(START_PATIENCE_MS, undefined, {ref: false})]);
      return isOurs && (await backend.otherRooms()) === 0;
    },
    keep: backend.keepService,
    async stop() {
      end();
      await backend.stopService();
    },
  };
}
