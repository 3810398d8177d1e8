import {writeSync} from 'node:fs';
import {type Key, readKeys} from './keys.js';
import {looksFor} from './looks.js';
import {createPainter} from './painter.js';

// Save the title; alternate screen; no cursor; no wrapping, so a misjudged width spoils one row only; marked pastes.
const ENTER = '\x1b[22;0t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l\x1b[23;0t';

type Listeners = {
  readonly onKey: (key: Key) => void;
  readonly onResize: () => void;
  /** The terminal hung up, or this process was told to end. */
  readonly onGone: () => void;
};

export type Terminal = {
  readonly paint: (frame: string) => void;
  readonly repaint: () => void;
  readonly setTitle: (title: string) => void;
  readonly ring: () => void;
  readonly copy: (text: string) => void;
  /** Gives the terminal back as it was for the length of `use`, then draws again. */
  readonly lend: <T>(use: () => Promise<T>) => Promise<T>;
  readonly close: () => void;
};

export const terminalSize = (): {width: number; height: number} => ({
  width: process.stdout.columns || 80,
  height: process.stdout.rows || 24,
});

/** Takes the whole terminal, and restores it however this process ends. */
export function openTerminal({onKey, onResize, onGone}: Listeners): Terminal {
  const {stdin, stdout} = process;
  const painter = createPainter();
  const looks = looksFor(process.env);
  let holder: 'us' | 'guest' | 'nobody' = 'guest';
  let frame = '';
  let title = '';

  const write = (bytes: string): void => void (holder === 'us' && bytes && stdout.write(bytes));
  const paint = (next: string): void => {
    frame = next;
    write(painter.paint(looks(frame), terminalSize().height));
  };
  const repaint = (): void => {
    painter.forget();
    paint(frame);
  };
  const setTitle = (next: string): void => {
    title = next;
    write(title && `\x1b]2;${title}\x07`);
  };
  const resize = (): void => {
    painter.forget();
    onResize();
  };
  const take = (): void => {
    if (holder !== 'guest') return;
    holder = 'us';
    stdin.setRawMode(true).resume();
    write(ENTER);
    setTitle(title);
  };
  const release = (to: 'guest' | 'nobody'): void => {
    const wasOurs = holder === 'us';
    holder = to;
    if (!wasOurs) return;
    stdin.setRawMode(false).pause();
    try {
      // Past the stream, where an error would end the process before its callers have cleaned up.
      writeSync(stdout.fd, LEAVE);
    } catch {
      // The terminal has gone, and there is nothing to restore.
    }
  };
  const lend = async <T>(use: () => Promise<T>): Promise<T> => {
    release('guest');
    try {
      return await use();
    } finally {
      take();
      repaint();
      // A resize was signalled to the guest alone. This makes Node read the size again.
      process.emit('SIGWINCH');
    }
  };
  // Ctrl-C reaches us as a signal only while a guest has the terminal, and is then meant for the guest.
  const interrupt = (): void => void (holder === 'us' && onGone());

  const stopReading = readKeys(stdin, key => holder === 'us' && onKey(key));
  const close = (): void => {
    release('nobody');
    stopReading();
    for (const [source, event, listener] of subscriptions) source.off(event, listener);
  };
  const subscriptions: [NodeJS.EventEmitter, string, () => void][] = [
    [stdout, 'resize', resize],
    [stdin, 'end', onGone],
    [process, 'SIGHUP', onGone],
    [process, 'SIGTERM', onGone],
    [process, 'SIGINT', interrupt],
    [process, 'SIGQUIT', interrupt],
    [process, 'exit', close],
  ];
  for (const [source, event, listener] of subscriptions) source.on(event, listener);
  // These stay: restoring a terminal that has gone fails too.
  for (const stream of [stdin, stdout]) stream.on('error', onGone);
  take();

  return {
    paint,
    repaint,
    setTitle,
    ring: () => write('\x07'),
    // OSC 52 reaches the clipboard of the machine that the person sits at, over SSH too.
    copy: text => write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`),
    lend,
    close,
  };
}
