import {createInterface} from 'node:readline/promises';
import {badInput} from '../core/errors.js';
import {LIMITS} from '../core/limits.js';
import {readText} from '../core/read-text.js';
import {plain} from '../core/text.js';

/** Without a terminal nothing is asked, and the answer is no. */
export async function confirm(question: string, byDefault: boolean): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const reader = createInterface({input: process.stdin, output: process.stderr});
  const closed = new Promise<string>(resolve => reader.once('close', () => resolve('n')));
  const answer = await Promise.race([
    reader.question(`${plain(question)} ${byDefault ? '[Y/n]' : '[y/N]'} `).catch(() => 'n'),
    closed,
  ]);
  reader.close();
  return answer.trim() === '' ? byDefault : /^y/i.test(answer.trim());
}

/** Text given as words, in a file, or on standard input. */
export async function textFrom(
  words: readonly string[],
  file: string | undefined,
  what: string,
  maxBytes = LIMITS.goalChars * 4,
): Promise<string> {
  const text = words.join(' ');
  if (file !== undefined && text !== '')
    throw badInput(
      'usage',
      `The ${what} was given both as words and with --file.`,
      'Give one, or use --attach for the file.',
    );
  if (file !== undefined && file !== '-') return readText(file, maxBytes);
  if (words.length > 0 && text !== '-') return text;
  if (process.stdin.isTTY && text !== '-' && file !== '-')
    throw badInput('usage', `No ${what} was given.`, 'Give it in quotes, with --file, or on standard input.');
  return readText(process.stdin, maxBytes);
}

/** The first signal to end aborts `first`, and another aborts `second`. */
export function stopSignals(): {first: AbortSignal; second: AbortSignal} {
  const [first, second] = [new AbortController(), new AbortController()];
  const stop = (): void => (first.signal.aborted ? second : first).abort();
  process.on('SIGINT', stop).on('SIGTERM', stop);
  // Node undoes what nohup arranges. With no terminal to lose, a hang-up is not a wish to stop.
  const isOnTerminal = process.stdout.isTTY || process.stderr.isTTY;
  process.on('SIGHUP', () => isOnTerminal && first.abort());
  return {first: first.signal, second: second.signal};
}
