import {createReadStream} from 'node:fs';
import {readdir, stat} from 'node:fs/promises';
import {join} from 'node:path';
import {text} from 'node:stream/consumers';
import type {Usage} from '../../core/generated/types.js';

/** The end of Codex's own record of a thread. That is Codex's affair, so nothing may depend on finding it. */
async function recordEnd(codexHome: string, threadId: string, bytes: number): Promise<string> {
  try {
    // A thread's id opens with the time of its start, and its record is filed under that day.
    const started = new Date(Number.parseInt(threadId.replace('-', '').slice(0, 12), 16));
    const dir = join(codexHome, 'sessions', ...started.toISOString().slice(0, 10).split('-'));
    const file = join(dir, (await readdir(dir)).find(name => name.endsWith(`${threadId}.jsonl`)) ?? threadId);
    return await text(createReadStream(file, {start: Math.max((await stat(file)).size - bytes, 0)}));
  } catch {
    return '';
  }
}

/** The exact reset times of usage windows that Codex last noted. Without them a pause is at most a minute longer. */
export const notedResets = async (codexHome: string, threadId: string): Promise<number[]> =>
  [...(await recordEnd(codexHome, threadId, 16 * 1024)).matchAll(/"resets_at":(\d+)/g)].map(
    ([, seconds]) => Number(seconds) * 1000,
  );

/** All that the thread has used, which Codex reports only for a turn that ends well. */
export async function notedUsage(codexHome: string, threadId: string): Promise<Usage | undefined> {
  const total = [...(await recordEnd(codexHome, threadId, 2 ** 20)).matchAll(/"total_token_usage":(\{[^{}]*\})/g)].at(
    -1,
  )?.[1];
  if (!total) return undefined;
  const {input_tokens = 0, cached_input_tokens = 0, output_tokens = 0} = JSON.parse(total);
  return {input: input_tokens, cached: cached_input_tokens, output: output_tokens};
}
