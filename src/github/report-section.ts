import {hashOf} from '../core/hash.js';
import {head} from '../core/text.js';

// GitHub takes 65,536 characters of body. The rest is for our marks, and the label of a cut.
const BODY_CHARS = 65_000;
const REPORT_CHARS = 50_000;
const LEAST_ROOM = 200;

const SECTION =
  /<!-- harness: report (\w+) -->\s((?:(?!<!-- harness: report )[\s\S])*?)<!-- harness: end of report -->/g;

// GitHub's editor saves the whole body with CRLF.
const sealOf = (text: string): string => hashOf(text.replaceAll('\r\n', '\n').trim());

export const hasReport = (body: string): boolean => body.includes('<!-- harness: report ');

/** A body with our report in place of the last one. A report that a person has edited is theirs, and stays. */
export function withReport(body: string, report: string): string {
  const ours = [...body.matchAll(SECTION)].find(([, seal, text = '']) => seal === sealOf(text));
  const before = ours ? body.slice(0, ours.index) : body && `${body}\n\n`;
  const after = ours ? body.slice(ours.index + ours[0].length) : '';
  const room = Math.min(REPORT_CHARS, BODY_CHARS - before.length - after.length);
  if (room < LEAST_ROOM) return body;
  const text = head(report, room).trim();
  if (ours?.[1] === sealOf(text)) return body;
  return `${before}<!-- harness: report ${sealOf(text)} -->\n${text}\n\n<!-- harness: end of report -->${after}`;
}
