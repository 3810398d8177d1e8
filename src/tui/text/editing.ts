import {graphemes} from './cells.js';

/** A text being typed, split at the cursor. */
export type Draft = {readonly before: string; readonly after: string};

export const draftOf = (text: string): Draft => ({before: text, after: ''});
export const textOf = ({before, after}: Draft): string => before + after;

const lastGrapheme = (text: string): string => [...graphemes(text.slice(-64))].at(-1) ?? '';
export const firstGrapheme = (text: string): string => graphemes(text.slice(0, 64)).next().value ?? '';
const lineStart = (text: string): string => text.slice(text.lastIndexOf('\n') + 1);
const lineRest = (text: string): string => text.split('\n', 1)[0] ?? '';
const lastWord = (text: string): string => /\S*\s*$/.exec(text.slice(-200))?.[0] ?? '';
const nextWord = (text: string): string => /^\s*\S*/.exec(text)?.[0] ?? '';

function moveTo(draft: Draft, position: number): Draft {
  const text = textOf(draft);
  return {before: text.slice(0, position), after: text.slice(position)};
}

type Edit = (draft: Draft) => Draft;
type Span = (text: string) => string;

const back =
  (span: Span): Edit =>
  draft =>
    moveTo(draft, draft.before.length - span(draft.before).length);
const forth =
  (span: Span): Edit =>
  draft =>
    moveTo(draft, draft.before.length + span(draft.after).length);
const eraseBack =
  (span: Span): Edit =>
  draft => ({...draft, before: back(span)(draft).before});
const eraseForth =
  (span: Span): Edit =>
  draft => ({...draft, after: forth(span)(draft).after});

/** From the start of a line to the same grapheme column as in `from`. */
function toColumn(from: Draft, start: Draft): Draft {
  const column = [...graphemes(lineStart(from.before))].length;
  return forth(text => [...graphemes(lineRest(text))].slice(0, column).join(''))(start);
}

const EDITS: Record<string, Edit> = {
  left: back(lastGrapheme),
  right: forth(firstGrapheme),
  'ctrl-left': back(lastWord),
  'ctrl-right': forth(nextWord),
  'alt-b': back(lastWord),
  'alt-f': forth(nextWord),
  home: back(lineStart),
  end: forth(lineRest),
  'ctrl-a': back(lineStart),
  'ctrl-e': forth(lineRest),
  backspace: eraseBack(lastGrapheme),
  delete: eraseForth(firstGrapheme),
  'ctrl-w': eraseBack(lastWord),
  'ctrl-u': eraseBack(lineStart),
  'ctrl-k': eraseForth(lineRest),
  up: draft =>
    draft.before.includes('\n') ? toColumn(draft, back(lineStart)(back(text => `\n${lineStart(text)}`)(draft))) : draft,
  down: draft => (draft.after.includes('\n') ? toColumn(draft, forth(text => `${lineRest(text)}\n`)(draft)) : draft),
};

/** The draft after a key: its text is inserted, or it is one of the shell's editing keys. */
export function edit(draft: Draft, key: {readonly name: string; readonly text: string}, multiline = false): Draft {
  const text = key.name === 'newline' && multiline ? '\n' : key.text;
  if (!text) return EDITS[key.name]?.(draft) ?? draft;
  return {...draft, before: draft.before + (multiline ? text : text.replace(/\n+/g, ' '))};
}
