import type {Finding, Severity} from '../../core/generated/types.js';
import {hashOf} from '../../core/hash.js';
import {LIMITS} from '../../core/limits.js';
import {plural, some} from '../../core/text.js';
import type {Hunk} from './parse-patch.js';

type Details = Omit<Finding, 'id' | 'line'> & {readonly line?: number | null};

/** `evidence` is the content that the finding is about, never its position: an approval stands while that does. */
export const finding = ({line = null, ...details}: Details, evidence: unknown): Finding => ({
  id: hashOf(details.rule, details.path, evidence),
  ...details,
  line,
});

export const evidenceOf = (hunk: Hunk): string => hashOf(hunk.removed, hunk.added);

export const tooLarge = (path: string | null, what: string, evidence: unknown): Finding =>
  finding(
    {kind: 'content', rule: 'too-large', severity: 'high', path, message: `${what} is too large to scan.`},
    evidence,
  );

const ORDER: readonly Severity[] = ['critical', 'high', 'medium', 'low'];

export const gravestFirst = (a: {severity: Severity}, b: {severity: Severity}): number =>
  ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity);

/** The gravest findings, and one that stands for all the rest. */
export function capped(findings: readonly Finding[]): Finding[] {
  const all = [...new Map(findings.map(found => [found.id, found])).values()].sort(gravestFirst);
  const rest = all.slice(LIMITS.findings - 1);
  const [gravest] = rest;
  if (!gravest || rest.length === 1) return all;
  const message = `${plural(rest.length, 'more finding')}: ${some([...new Set(rest.map(({rule}) => rule))], 8)}.`;
  const summary = finding(
    {kind: gravest.kind, rule: 'more-findings', severity: gravest.severity, path: null, message},
    rest.map(({id}) => id).sort(),
  );
  return [...all.slice(0, LIMITS.findings - 1), summary];
}

/** Turns offsets of a text into line numbers from 1. */
export function lineFinder(text: string): (offset: number) => number {
  let breaks: number[] | undefined;
  return offset => {
    breaks ??= Array.from(text.matchAll(/\n/g), match => match.index);
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] as number) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
