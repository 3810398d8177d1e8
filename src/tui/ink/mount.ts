import {EventEmitter} from 'node:events';
import {render} from 'ink';
import type {ReactNode} from 'react';

export type Mounted = {
  /** Hands a key to the components that read Ink's input themselves. */
  readonly type: (sequence: string) => void;
  /** Rejects when a component throws. */
  readonly exited: Promise<unknown>;
  readonly unmount: () => void;
};

const nothing = (): void => {};

/**
 * Runs Ink apart from the terminal. In debug mode it gives every frame whole and at once, where it would otherwise
 * throttle them, clear the screen for each, and paint nothing under CI=true.
 */
export function mount(app: ReactNode, columns: () => number, onFrame: (frame: string) => void): Mounted {
  const stdout = Object.assign(new EventEmitter(), {write: onFrame});
  Object.defineProperty(stdout, 'columns', {get: columns});
  const typed: string[] = [];
  const stdin = Object.assign(new EventEmitter(), {
    isTTY: true,
    read: () => typed.shift() ?? null,
    ...{setEncoding: nothing, setRawMode: nothing, ref: nothing, unref: nothing},
  });
  const ink = render(app, {
    stdout: stdout as unknown as NodeJS.WriteStream,
    stdin: stdin as unknown as NodeJS.ReadStream,
    debug: true,
    patchConsole: false,
    exitOnCtrlC: false,
    isScreenReaderEnabled: false,
  });
  const type = (sequence: string): void => {
    if (stdin.listenerCount('readable') === 0) return;
    typed.push(sequence);
    stdin.emit('readable');
  };
  return {type, exited: ink.waitUntilExit(), unmount: ink.unmount};
}
