import {createReadStream} from 'node:fs';
import {readdir, stat} from 'node:fs/promises';
import {join} from 'node:path';
import {text} from 'node:stream/consumers';

const TAIL_BYTES = 16 * 1024;

/** The exact reset times of usage windows that Codex last noted in its record of a thread. */
export async function notedResets(codexHome: string, threadId: string): Promise<number[]> {
  try {
    // A thread's id opens with the time of its start, and its record is filed under that day.
    const started = new Date(Number.parseInt(threadId.replace('-', '').slice(0, 12), 16));
    const dir = join(codexHome, 'sessions', ...started.toISOString().slice(0, 10).split('-'));
    const file = join(dir, (await readdir(dir)).find(name => name.endsWith(`${threadId}.jsonl`)) ?? threadId);
    const end = await text(createReadStream(file, {start: Math.max((await stat(file)).size - TAIL_BYTES, 0)}));
    return [...end.matchAll(/"resets_at":(\d+)/g)].map(([, seconds]) => Number(seconds) * 1000);
  } catch {
    // The record is Codex's own affair. Without it a pause is at most a minute longer.
    return [];
  }
}
