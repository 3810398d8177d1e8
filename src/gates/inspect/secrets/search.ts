import type {Severity} from '../../../core/generated/types.js';
import {exactFinder, isSettingLine} from '../../../core/secrets/exact.js';
import {findShapes, type Span} from '../../../core/secrets/shapes.js';
import {gravestFirst} from '../finding.js';
import {gradeKnown, gradeShape} from './grade.js';
import {secretlint} from './secretlint.js';

export type Hit = Span & {readonly rule: string; readonly severity: Severity};
export type Search = (text: string, path: string, isSample: boolean) => Promise<Hit[]>;

// Windows bound what any pattern can cost. They overlap by more than the longest secret.
const WINDOW = 512 * 1024;
const OVERLAP = 32 * 1024;

const BASE64 = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{24}[A-Za-z\d+/]*(?:(?<=[A-Za-z\d+/]{60})\r?\n[ \t]*[A-Za-z\d+/]+)*/g;

/** Of spans that overlap, the one listed first. */
function distinct<T extends Span>(spans: T[], length: number): T[] {
  const taken = new Uint8Array(spans.length > 0 ? length : 0);
  return spans.filter(({start, end}) => !taken.subarray(start, end).includes(1) && taken.fill(1, start, end));
}

export function secretSearch(secrets: readonly string[]): Search {
  const findKnown = exactFinder(secrets);

  async function inPlainSight(text: string, path: string, isSample: boolean): Promise<Hit[]> {
    const known = findKnown(text).map(({secret, start, end}) => ({
      rule: isSettingLine(secret) ? 'included-line' : 'known-secret',
      severity: gradeKnown(secret),
      start,
      end,
    }));
    const shapes = [...findShapes(text), ...(await secretlint(text, path))];
    // Any `name = value` that is more than a password is called by the better name.
    shapes.sort((a, b) => Number(a.rule === 'password') - Number(b.rule === 'password'));
    const shaped = distinct(shapes, text.length).flatMap(shape => {
      const severity = gradeShape(shape, text.slice(shape.start, shape.end), isSample);
      return severity ? [{...shape, severity}] : [];
    });
    return [...known, ...shaped];
  }

  function inBase64(text: string, isSample: boolean): Hit[] {
    return [...text.matchAll(BASE64)].flatMap(({0: run, index}) => {
      const decoded = Buffer.from(run, 'base64').toString();
      // Hashes, pictures and long names decode to noise.
      if (/[^\s!-~]/.test(decoded.slice(0, 16))) return [];
      const known = findKnown(decoded).map(({secret}) => ({rule: 'known-secret', severity: gradeKnown(secret)}));
      const shaped = findShapes(decoded).map(shape => ({
        rule: shape.rule,
        severity: gradeShape(shape, decoded.slice(shape.start, shape.end), isSample),
      }));
      const span = {start: index, end: index + run.length};
      return [...known, ...shaped].flatMap(({rule, severity}) => (severity ? [{rule, severity, ...span}] : []));
    });
  }

  return async (text, path, isSample) => {
    const hits: Hit[] = [];
    for (let from = 0; from < text.length; from += WINDOW) {
      const lead = Math.min(from, OVERLAP);
      const window = text.slice(from - lead, from + WINDOW + OVERLAP);
      const found = [...(await inPlainSight(window, path, isSample)), ...inBase64(window, isSample)];
      for (const hit of distinct(found.sort(gravestFirst), window.length)) {
        if (hit.start < lead || hit.start >= lead + WINDOW) continue;
        hits.push({...hit, start: hit.start + from - lead, end: hit.end + from - lead});
      }
    }
    return hits;
  };
}
