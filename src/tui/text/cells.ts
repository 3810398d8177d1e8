import stringWidth from 'string-width';
import {STYLES, unstyled} from './style.js';

/** Our own symbols, as a string: in a literal pattern they would make V8 hold the whole bundle as two-byte text. */
const SYMBOLS = '●○◐◆■▲▸‹›✓✕✔✘❯…•−–—←↑→↓≈';
/** Characters known to take one cell each, which is nearly all that we draw. */
const NARROW = new RegExp(`^[\\x20-\\x7e\\xa1-\\xac\\xae-\\u017f\\u2500-\\u259f${SYMBOLS}]*$`);

let segmenter: Intl.Segmenter | undefined;

export function* graphemes(text: string): Generator<string> {
  if (NARROW.test(text)) return yield* text;
  segmenter ??= new Intl.Segmenter();
  for (const {segment} of segmenter.segment(text)) yield segment;
}

const known = new Map<string, number>();

/** The terminal cells that a line takes. */
export function cells(text: string): number {
  const bare = unstyled(text);
  if (NARROW.test(bare)) return bare.length;
  let count = known.get(bare);
  if (count === undefined) {
    if (known.size >= 2000) known.clear();
    count = stringWidth(bare);
    known.set(bare, count);
  }
  return count;
}

/** The longest start of an unstyled text that fits, ending between graphemes. */
export function take(text: string, width: number): string {
  if (NARROW.test(text.slice(0, width + 1))) return text.slice(0, width);
  let [length, left] = [0, width];
  // The slice keeps the cost to that of a row, however long the text.
  for (const grapheme of graphemes(text.slice(0, (width + 1) * 16))) {
    left -= cells(grapheme);
    if (left < 0) break;
    length += grapheme.length;
  }
  return text.slice(0, length);
}

/** At most `width` cells of a line, with an ellipsis where it was cut. Its styles stay closed. */
export function cut(text: string, width: number): string {
  if (width <= 0) return '';
  if (cells(text) <= width) return text;
  let left = width - 1;
  const parts = text.split(STYLES).map((part, index) => {
    if (index % 2 === 1) return part;
    if (left < 0) return '';
    const kept = take(part, left);
    left = kept === part ? left - cells(kept) : -1;
    return kept === part ? kept : `${kept}…`;
  });
  return parts.join('');
}

/** Exactly `width` cells. */
export function pad(text: string, width: number): string {
  const spare = width - cells(text);
  if (spare >= 0) return text + ' '.repeat(spare);
  const kept = cut(text, width);
  return kept + ' '.repeat(Math.max(0, width - cells(kept)));
}

/** One text at each end of a row. The left one gives way. */
export const spread = (left: string, right: string, width: number): string =>
  right ? cut(`${pad(left, width - cells(right) - 1)} ${right}`, width) : cut(left, width);
