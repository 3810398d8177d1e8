import {LIMITS} from '../core/limits.js';
import type {Mask} from '../core/mask.js';
import {head, oneLine, tail} from '../core/text.js';
import type {Activity} from './runtime.js';

const LINE_CHARS = 200;
const LABEL_CHARS = 50;

// A slice keeps the whole of its source in memory, which a copy does not.
const copy = (text: string): string => Buffer.from(text).toString();

/** Makes what an agent said or did fit to store and show. Masking comes first, since half a secret matches nothing. */
export function tidy(activity: Activity, mask: Mask): Activity {
  const whole = mask(activity.text).trim();
  const output = mask(activity.detail ?? '').trimEnd();
  const text = oneLine(head(whole, LINE_CHARS));
  const room = LIMITS.transcriptEntryChars - text.length - 2 * LABEL_CHARS;
  const rest = whole.length <= LINE_CHARS && !whole.includes('\n') ? '' : head(whole, output ? room >> 1 : room);
  const detail = [rest, tail(output, Math.max(room - rest.length, 1))].filter(Boolean).join('\n');
  return {
    kind: activity.kind,
    text: copy(text),
    ...(detail && {detail: copy(detail)}),
    ...(activity.failed && {failed: true}),
  };
}
