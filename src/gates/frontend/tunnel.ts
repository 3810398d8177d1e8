import {constants, mkdtempSync, openSync} from 'node:fs';
import {connect} from 'node:http2';
import {Socket} from 'node:net';
import {join} from 'node:path';
import {Duplex} from 'node:stream';
import {HarnessError} from '../../core/errors.js';
import type {Scope} from '../../core/scope.js';
import {shellQuote} from '../../core/text.js';
import {removeTree} from '../../sandbox/remove.js';
import {spawn} from '../../sandbox/spawn.js';

/** Our end of the way into a sandbox. The other is bin/dev-server.mjs. */
export type Tunnel = {
  /** The shell's words that give a command the other end. */
  readonly redirections: string;
  /** A connection to that port of the sandbox's loopback, when something listens there. */
  dial(port: number): Promise<Duplex | undefined>;
  /** Asks the other end to exit. */
  hangUp(): void;
  close(): Promise<void>;
};

/** A sandbox has no Unix sockets, so this is a pair of named pipes, made in a folder that it can write. */
export async function openTunnel(scope: Scope, writable: string): Promise<Tunnel> {
  const dir = mkdtempSync(join(writable, 'tunnel-'));
  const [inward, outward] = [join(dir, 'in'), join(dir, 'out')];
  const made = await spawn({argv: ['mkfifo', inward, outward], env: {PATH: scope.env.PATH}, brief: true});
  if (made.code !== 0) {
    const message = `Cannot make named pipes in ${dir}: ${made.stderr}`;
    throw new HarnessError({code: 'no-pipes', message, next: 'Keep the harness home on a local disk.'});
  }
  // Opened before any command can swap them, and for both directions, so that opening waits for nobody.
  const open = (path: string, readable: boolean): Socket =>
    new Socket({fd: openSync(path, constants.O_RDWR), readable, writable: !readable}).on('error', () => {});
  const pipes = {readable: open(outward, true), writable: open(inward, false)};
  const session = connect('http://localhost', {createConnection: () => Duplex.from(pipes)}).on('error', () => {});

  const request = (headers: Record<string, string>): Promise<Duplex | undefined> =>
    new Promise(resolve => {
      if (session.closed || session.destroyed) return resolve(undefined);
      const stream = session.request(headers);
      stream.on('error', () => {}).on('close', () => resolve(undefined));
      stream.on('response', answer => (answer[':status'] === 200 ? resolve(stream) : stream.destroy()));
    });

  return {
    redirections: `<${shellQuote(inward)} >${shellQuote(outward)}`,
    dial: port => request({':method': 'CONNECT', ':authority': `localhost:${port}`}),
    hangUp: () => void request({':method': 'DELETE'}),
    close() {
      for (const part of [session, pipes.readable, pipes.writable]) part.destroy();
      return removeTree(dir);
    },
  };
}
