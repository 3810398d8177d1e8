import type {EventEmitter} from 'node:events';
import {emitKeypressEvents, type Interface, type Key as Keypress} from 'node:readline';
import {LIMITS} from '../../core/limits.js';
import {plain} from '../../core/text.js';

export type Key = {
  /** The character itself, or `enter`, `ctrl-d`, `shift-tab`, `paste` and the like. */
  readonly name: string;
  /** What it types into a text field. */
  readonly text: string;
  readonly sequence: string;
};

const RENAMED: Record<string, string> = {return: 'enter', enter: 'newline', 'alt-return': 'newline'};
const ALT_KEYS = ['b', 'f', 'return'];

function keysOf({name, ctrl, meta, shift, sequence = ''}: Keypress): Key[] {
  const key = (label: string, text = ''): Key => ({name: RENAMED[label] ?? label, text, sequence});
  if (name === 'escape') return [...sequence].map(() => key('escape'));
  if (meta && sequence.length === 2) {
    if (ALT_KEYS.includes(name ?? '')) return [key(`alt-${name}`)];
    // Escape and the next key arrived together, as they do over a slow link.
    return [key('escape'), ...keysOf({name, ctrl, shift, sequence: sequence.slice(1)})];
  }
  if (/^\P{Cc}+$/u.test(sequence)) return [key(sequence === ' ' ? 'space' : sequence, plain(sequence))];
  return [key(`${ctrl ? 'ctrl-' : shift ? 'shift-' : ''}${name}`)];
}

/** Decodes a terminal's input. A paste is one key, so pasted text can never act as commands. */
export function readKeys(input: EventEmitter, onKey: (key: Key) => void): () => void {
  let pasted: string | undefined;
  const onKeypress = (_text: unknown, keypress: Keypress): void => {
    if (keypress.name === 'paste-start') {
      pasted = '';
    } else if (pasted === undefined) {
      for (const key of keysOf(keypress)) onKey(key);
    } else if (keypress.name === 'paste-end') {
      const text = plain(pasted.replace(/\r\n?/g, '\n'));
      pasted = undefined;
      onKey({name: 'paste', text, sequence: ''});
    } else if (pasted.length <= LIMITS.goalChars * 4) {
      // Past this no field would take it, and enough is kept for the field to say so.
      pasted += keypress.sequence;
    }
  };
  emitKeypressEvents(input as NodeJS.ReadableStream, {escapeCodeTimeout: 15} as unknown as Interface);
  input.on('keypress', onKeypress);
  return () => input.off('keypress', onKeypress);
}
