import {appendFileSync, mkdirSync, writeFileSync} from 'node:fs';
import {dirname} from 'node:path';
import {LIMITS} from '../../core/limits.js';
import type {Scope} from '../../core/scope.js';

const HALF = LIMITS.checkLogBytes / 2;
const NEWLINE = 0x0a;

/** How much of this output can be masked now: whole lines, and nothing of a secret whose next lines are yet to come. */
function settledLength(pending: Buffer, multiline: readonly string[]): number {
  let lines = pending;
  for (;;) {
    lines = lines.subarray(0, lines.lastIndexOf(NEWLINE) + 1);
    const key = lines.indexOf('-----BEGIN ', lines.lastIndexOf('-----END ') + 1);
    const open = key >= 0 ? [key] : [];
    for (const secret of multiline) {
      const start = lines.lastIndexOf(secret.slice(0, secret.indexOf('\n') + 1));
      if (start >= 0 && start + Buffer.byteLength(secret) > lines.length) open.push(start);
    }
    if (open.length === 0) return lines.length;
    lines = lines.subarray(0, Math.min(...open));
  }
}

/** What follows a cut: from its first whole line or word, and without the rest of a key that began before it. */
function afterCut(text: string): string {
  const whole = text.slice(text.indexOf('\n') + 1 || text.search(/\s|$/));
  const end = whole.indexOf('-----END ');
  return end >= 0 && !whole.slice(0, end).includes('-----BEGIN ') ? whole.slice(end) : whole;
}

export type Log = {
  readonly write: (chunk: Buffer) => void;
  /** All that was kept, masked. */
  readonly close: () => {readonly text: string; readonly cut: boolean};
};

/** Keeps the start of an output, which goes to `path` as it comes, and its end. */
export function openLog({mask, secrets}: Pick<Scope, 'mask' | 'secrets'>, path: string | undefined): Log {
  const multiline = secrets.map(secret => secret.trim()).filter(secret => secret.includes('\n'));
  let text = '';
  let pending: Buffer[] = [];
  let [pendingBytes, writtenBytes, cutBytes] = [0, 0, 0];
  let failure: unknown;
  if (path) {
    mkdirSync(dirname(path), {recursive: true});
    writeFileSync(path, '');
  }

  function keep(masked: string): void {
    text += masked;
    // This runs in a stream's handler, where a throw would end the whole process.
    try {
      if (path && masked) appendFileSync(path, masked);
    } catch (error) {
      failure = error;
    }
  }

  function write(chunk: Buffer): void {
    pending.push(chunk);
    pendingBytes += chunk.length;
    if (cutBytes === 0 && writtenBytes + pendingBytes <= HALF && chunk.includes(NEWLINE)) {
      const all = Buffer.concat(pending);
      const length = settledLength(all, multiline);
      keep(mask(all.toString('utf8', 0, length)));
      pending = [all.subarray(length)];
      pendingBytes -= length;
      writtenBytes += length;
    }
    if (pendingBytes + writtenBytes > 2 * LIMITS.checkLogBytes) dropMiddle();
  }

  function dropMiddle(): void {
    const excess = Math.max(0, pendingBytes + writtenBytes - LIMITS.checkLogBytes);
    const dropped = Math.min(excess, pendingBytes);
    pending = [Buffer.concat(pending).subarray(dropped)];
    pendingBytes -= dropped;
    cutBytes += dropped;
  }

  function close(): ReturnType<Log['close']> {
    dropMiddle();
    const rest = String(pending[0]);
    keep(cutBytes > 0 ? `[${cutBytes} bytes of output cut]\n${mask(afterCut(rest))}` : mask(rest));
    if (failure) throw failure;
    return {text, cut: cutBytes > 0};
  }

  return {write, close};
}
