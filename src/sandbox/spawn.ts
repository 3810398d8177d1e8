import {once} from 'node:events';
import type {Readable} from 'node:stream';
import {execa} from 'execa';
import {HarnessError} from '../core/errors.js';
import {installed} from '../core/install.js';
import {stopwatch} from '../core/time.js';

export type Command = {
  readonly argv: readonly string[];
  readonly cwd?: string;
  /** The whole environment. Nothing is inherited. */
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string | Uint8Array;
  /** Counted while this process is awake. */
  readonly timeoutMs?: number;
  /** On abort the process is ended, and `spawn` rejects with the signal's reason once it has gone. */
  readonly signal?: AbortSignal;
  /** Ends the process once it has printed this much, and marks the result `cut`. */
  readonly maxBytes?: number;
  /** Takes stdout and stderr as they come, instead of the result holding them. */
  readonly onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  /** For a program that starts no others and ends by itself at once, such as git's plumbing: no watchdog. */
  readonly brief?: boolean;
  readonly groupsDir?: string;
};

export type Exit = {
  readonly code: number;
  readonly stdout: Buffer;
  readonly stderr: string;
  readonly timedOut: boolean;
  readonly cut: boolean;
};

/** Runs its arguments in a process group that ends with them, and with this process. */
export const TETHER = installed('bin', 'tether');

const DEFAULT_MAX_BYTES = 256 * 1024 * 1024;

const DRAIN_MS = 3000;

/** A daemon that left the group, such as ssh's shared connection, can hold the output open for as long as it lives. */
function closeSoon(streams: readonly (Readable | null)[]): void {
  const clock = stopwatch(DRAIN_MS, () => {
    for (const stream of streams) stream?.destroy();
  });
  const open = streams.flatMap(stream => (stream && !stream.closed ? [once(stream, 'close')] : []));
  void Promise.allSettled(open).then(clock.stop);
}

/** The one way to start a process. A non-zero exit is a result, not an error. */
export async function spawn(command: Command): Promise<Exit> {
  command.signal?.throwIfAborted();
  const [file, ...args] = (command.brief ? command.argv : [TETHER, ...command.argv]) as [string, ...string[]];
  const child = execa(file, args, {
    cwd: command.cwd,
    env: {...command.env, HARNESS_TETHER_DIR: command.groupsDir},
    extendEnv: false,
    ...(command.input === undefined ? {stdin: 'ignore'} : {input: command.input}),
    // Without a controlling terminal nothing can prompt behind the screen, and Ctrl-C reaches only us.
    detached: true,
    buffer: false,
    encoding: 'buffer',
    reject: false,
    cancelSignal: command.signal,
  });
  const kept = {stdout: [] as Buffer[], stderr: [] as Buffer[]};
  let room = command.maxBytes ?? DEFAULT_MAX_BYTES;
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.on('data', (chunk: Buffer) => {
      if (command.onOutput) return command.onOutput(chunk, stream);
      if (room < 0) return;
      kept[stream].push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) child.kill();
    });
  }
  child.once('exit', () => closeSoon([child.stdout, child.stderr]));
  let timedOut = false;
  const clock = stopwatch(command.timeoutMs, () => {
    timedOut = true;
    child.kill();
  });
  const result = await child.finally(clock.stop);
  command.signal?.throwIfAborted();
  if (child.pid === undefined) {
    const message = `Cannot start ${command.argv[0]}${command.cwd ? ` in ${command.cwd}` : ''}: ${result.code}`;
    const next = 'Check that the program is on PATH and the folder exists; `harness doctor` can help.';
    throw new HarnessError({code: 'spawn-failed', class: 'tool_failure', message, next, cause: result.cause});
  }
  return {
    code: result.exitCode ?? 128,
    stdout: Buffer.concat(kept.stdout),
    stderr: Buffer.concat(kept.stderr).toString(),
    timedOut,
    cut: room < 0,
  };
}
