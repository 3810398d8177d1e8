import {LIMITS} from '../core/limits.js';
import type {Scratch} from './scratch.js';

/**
 * Hands over the files named `tree:path` one at a time, so that a lock file in a thousand merges is never held a
 * thousand times. One that is missing or over the limit is passed over.
 */
export async function readBlobs(
  scratch: Scratch,
  names: readonly string[],
  onBlob: (index: number, text: string) => void,
): Promise<void> {
  // Git answers in lines, and repeats a name that it cannot find.
  const asked = [...names.entries()].filter(([, name]) => !name.includes('\n'));
  if (asked.length === 0) return;
  let answered = 0;
  let parts: Buffer[] = [];
  let body: {left: number; keep: boolean} | undefined;

  function takeHeader(chunk: Buffer): number {
    const end = chunk.indexOf('\n');
    parts.push(end < 0 ? chunk : chunk.subarray(0, end));
    if (end < 0) return chunk.length;
    const [, type, size] = /^(\w+) (\d+)$/.exec(Buffer.concat(parts).toString()) ?? [];
    parts = [];
    if (size) body = {left: Number(size) + 1, keep: type === 'blob' && Number(size) <= LIMITS.overlapFileBytes};
    else answered++;
    return end + 1;
  }

  function takeBody(chunk: Buffer, open: {left: number; keep: boolean}): number {
    const part = chunk.subarray(0, open.left);
    if (open.keep) parts.push(part);
    open.left -= part.length;
    if (open.left > 0) return part.length;
    if (open.keep) onBlob(asked[answered]?.[0] as number, Buffer.concat(parts).toString().slice(0, -1));
    answered++;
    parts = [];
    body = undefined;
    return part.length;
  }

  await scratch.tryGit(['cat-file', '--batch=%(objecttype) %(objectsize)', '--buffer'], {
    input: asked.map(([, name]) => `${name}\n`).join(''),
    onOutput(chunk, stream) {
      if (stream === 'stderr') return;
      for (let rest = chunk; rest.length > 0; ) rest = rest.subarray(body ? takeBody(rest, body) : takeHeader(rest));
    },
  });
}
