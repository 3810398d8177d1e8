import {EventEmitter} from 'node:events';
import {setTimeout as sleep} from 'node:timers/promises';
import {render} from 'ink-testing-library';
import {expect, onTestFinished, vi} from 'vitest';
import {App} from '../../src/tui/app.js';
import {press} from '../../src/tui/keys/press.js';
import {keepFresh} from '../../src/tui/state/keep-fresh.js';
import {createRoom, type Host} from '../../src/tui/state/room.js';
import {initialState} from '../../src/tui/state/state.js';
import {readKeys} from '../../src/tui/terminal/keys.js';
import {unstyled} from '../../src/tui/text/style.js';
import {memoryControl} from './memory-control.js';
import {NOW} from './sample.js';

export const [ENTER, ESC, DOWN, RIGHT, TAB] = ['\r', '\x1b', '\x1b[B', '\x1b[C', '\t'];
export const ctrl = (letter: string) => String.fromCharCode(letter.toUpperCase().charCodeAt(0) - 64);
export const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;

type Setting = {width?: number; height?: number; host?: Partial<Host>} & Partial<
  ReturnType<typeof memoryControl>['data']
>;

/** The whole screen in ink-testing-library, over a Control in memory, with the clock standing still. */
export async function openRoom({width = 100, height = 30, host: given, ...data}: Setting = {}) {
  vi.useFakeTimers({toFake: ['Date'], now: NOW});
  const world = memoryControl();
  world.change(data);
  const host = {
    env: {PATH: '/bin', HOME: '/home/ann', SSH_AUTH_SOCK: '/run/agent'},
    cwd: '/src/shop/lib',
    run: vi.fn(async () => {}),
    edit: vi.fn(async (text: string) => `${text} from the editor`),
    openUrl: vi.fn(async () => true),
    copy: vi.fn(),
    suspend: vi.fn(async () => {}),
    repaint: vi.fn(),
    forward: (sequence: string) => ink.stdin.write(sequence),
    close: vi.fn(),
    ...given,
  };
  const room = createRoom(world.control, host, initialState({width, height}, null));
  const ink = render(<App room={room} />);
  const keyboard = new EventEmitter();
  readKeys(keyboard, key => press(room, key));
  const stop = keepFresh(room);
  onTestFinished(() => {
    stop();
    ink.unmount();
    vi.useRealTimers();
  });

  const screen = () => unstyled(ink.lastFrame() ?? '');
  const until = async (check: () => unknown) => {
    // The frame for the last key comes first, or a check could pass on the one before it.
    await sleep(0);
    for (let tries = 0; tries < 2000 && !check(); tries++) await sleep(10);
  };
  const has = (text: string | RegExp) => (typeof text === 'string' ? screen().includes(text) : text.test(screen()));
  const shows = async (text: string | RegExp) => {
    await until(() => has(text));
    expect(screen()).toMatch(text);
  };
  const hides = async (text: string | RegExp) => {
    await until(() => !has(text));
    expect(screen()).not.toMatch(text);
  };
  const acted = async (...actions: object[]) => {
    await until(() => world.actions.length >= actions.length);
    expect(world.actions).toEqual(actions);
  };
  const type = (...keys: string[]) => keyboard.emit('data', keys.join(''));
  await until(() => room.state.board && !has('Reading the queue'));
  return {...world, room, host, ink, screen, shows, hides, acted, type};
}
