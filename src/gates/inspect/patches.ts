import {StringDecoder} from 'node:string_decoder';
import {LIMITS} from '../../core/limits.js';
import {DIFF_TREE} from '../../git/diff.js';
import {gitFailure, type Place, tryGit} from '../../git/git.js';
import {objectsOnly} from '../../git/layout.js';
import {type FilePatch, parsePatch} from './parse-patch.js';

// With `--text`, neither an attribute nor a NUL byte keeps a file's content out of the patch.
const DIFF = [...DIFF_TREE, '--patch', '-U3', '--text', '--full-index', '--no-color', '--no-prefix'];
const NEXT_FILE = '\ndiff --git ';
const HEADER_CHARS = 64 * 1024;

/**
 * Streams a diff one file at a time, so memory follows the largest file and not the change.
 * False when the diff passed the limit and its end was not read.
 */
export async function eachPatch(
  place: Place,
  args: readonly string[],
  take: (patch: FilePatch) => void | Promise<void>,
): Promise<boolean> {
  const decoder = new StringDecoder();
  const stop = new AbortController();
  let turn: Promise<void> = Promise.resolve();
  let [file, carried, stderr, isCut, bytes] = ['', '', '', false, 0];

  function keep(text: string): void {
    if (isCut) return;
    file += text;
    isCut = file.length > LIMITS.scanFileBytes;
    if (isCut) file = file.slice(0, HEADER_CHARS);
  }

  function finishFile(): void {
    const [text, cut] = [file, isCut];
    [file, isCut] = ['', false];
    if (text) turn = turn.then(() => take(parsePatch(text, cut)));
    turn.catch(() => stop.abort());
  }

  function onOutput(chunk: Buffer, stream: string): void {
    if (stream === 'stderr') stderr += chunk;
    if (stream === 'stderr' || stop.signal.aborted) return;
    const text = carried + decoder.write(chunk);
    let start = 0;
    for (let at = text.indexOf(NEXT_FILE); at >= 0; at = text.indexOf(NEXT_FILE, start)) {
      keep(text.slice(start, at + 1));
      finishFile();
      start = at + 1;
    }
    // The next header may begin at the very end of this chunk.
    const safe = Math.max(start, text.length - NEXT_FILE.length);
    keep(text.slice(start, safe));
    carried = text.slice(safe);
    bytes += chunk.length;
    if (bytes > LIMITS.scanBytes) stop.abort();
  }

  const argv = [...DIFF, ...args];
  const signal = AbortSignal.any([stop.signal, ...(place.signal ? [place.signal] : [])]);
  try {
    const exit = await tryGit({...place, signal}, argv, {...(await objectsOnly(place)), onOutput});
    if (exit.code !== 0) throw gitFailure(argv, {...exit, stderr});
    keep(carried + decoder.end());
    finishFile();
  } catch (error) {
    if (error !== stop.signal.reason) throw error;
  }
  await turn;
  return !stop.signal.aborted;
}
