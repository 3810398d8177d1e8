import {hashOf} from '../core/hash.js';
import {plain} from '../core/text.js';

/** What differs between two runs of the same failure. */
const INCIDENTAL: readonly [RegExp, string][] = [
  [/\/gates\/[\w.-]+\/\d+\/box\b/g, '/<checkout>'],
  [/\/worktrees\/[\w-]+/g, '/<workspace>'],
  [/(\/private)?\/(tmp|var\/folders)\/[^\s'"`:)]*/g, '<temp>'],
  [/\b\d{4}[-/]\d\d[-/]\d\d([T ][\d:._]+Z?)?|\b\d\d?:\d\d:\d\d([.,]\d+)?/g, '<time>'],
  [/(?<![\w.])(\d+(\.\d+)? ?(ns|[uµμ]s|ms|s|secs?|(milli)?seconds?|m|mins?|minutes?|h))+\b/g, '<span>'],
  [/\b(duration(_ms)?|elapsed|seed|pid|goroutine)([ :=]{1,3})\d[\d.]*/gi, '$1 <n>'],
  [/\b(localhost|127\.0\.0\.1|\[::1\]):\d+/g, '<address>'],
  [/\b0x[\da-f]{4,}|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/(?<=\(node:|' \()\d+(?=\))/g, '<pid>'],
];

export const withoutIncidentals = (text: string): string =>
  INCIDENTAL.reduce((rest, [pattern, stand]) => rest.replace(pattern, stand), plain(text))
    .replace(/[ \t]+/g, ' ')
    .trim();

/** Names a failure, blind to timings and temporary paths. */
export const fingerprint = (...texts: string[]): string => hashOf(texts.map(withoutIncidentals));
