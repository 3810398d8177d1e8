import {join} from 'node:path';
import type {BrowserEntry} from '../../../core/generated/types.js';

// harness and the driver exchange lines of JSON over a Unix socket, one command at a time.

export const LOOPBACK_NAMES: readonly string[] = ['localhost', '127.0.0.1', '[::1]'];

export const isHttp = (url: URL | null): url is URL => url?.protocol === 'http:' || url?.protocol === 'https:';

export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

export type Launch = {
  /** Holds the sockets on which harness listens. */
  readonly dir: string;
  readonly browser: string;
  readonly hasOwnSandbox: boolean;
  readonly origin: string;
  readonly ports: readonly number[];
  readonly startMs: number;
};

export const commandSocket = (dir: string): string => join(dir, 'commands');
export const portSocket = (dir: string, port: number): string => join(dir, String(port));

export type Command =
  | {readonly type: 'open'; readonly url: string; readonly width?: number}
  | {readonly type: 'click'; readonly ref: string}
  | {readonly type: 'type'; readonly ref: string; readonly text: string}
  | {readonly type: 'press'; readonly key: string}
  | {readonly type: 'snapshot'}
  | {readonly type: 'text'}
  | {readonly type: 'screenshot'; readonly cover: readonly string[]};

export type Reply =
  /** `content` is the accessibility tree, the visible text or a PNG in base 64. */
  {readonly url: string; readonly content: string; readonly status?: number} | {readonly error: string};

export type Sighting = Pick<BrowserEntry, 'kind' | 'text'>;

export type Message = {readonly seen: Sighting} | {readonly reply: Reply};
