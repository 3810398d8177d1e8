import type {Overlap} from '../../core/generated/types.js';
import {plain, plural, some} from '../../core/text.js';
import {indent, type Style} from './style.js';
import {table} from './table.js';

const RESULTS: Record<string, readonly [string, Style]> = {
  conflict: ['conflict', 'red'],
  breaks_together: ['breaks together', 'red'],
  same_files: ['same files, merges cleanly', 'yellow'],
};

export function overlapText(
  {pairs, order, bases, unchecked = []}: Overlap,
  name: (id: string) => string,
  withHunks = false,
): string {
  if (order.length + unchecked.length === 0) return 'Nothing to compare: no open run has changed anything yet.';
  const lines = table(
    pairs.map(({a, b, result, files}) => [name(a), name(b), RESULTS[result] ?? result, some(files, 5)]),
  ).split('\n');
  const details = pairs.map(({detail, hunks}) =>
    [detail ?? '', ...(withHunks ? hunks.map(({file, line, text}) => `${file}:${line}\n${text}`) : [])]
      .filter(Boolean)
      .join('\n'),
  );
  return [
    ...(pairs.length > 0
      ? lines.map((line, at) => [line, indent(plain(details[at] ?? ''), 4)].filter(Boolean).join('\n'))
      : ['No two of them touch the same file.']),
    ...bases.map(({run, branch, behind, result, files}) =>
      plain(
        `${name(run)} is ${plural(behind, 'commit')} behind ${branch}${result === 'conflict' ? `, and conflicts with it in ${some(files, 5)}` : ''}.`,
      ),
    ),
    ...unchecked.map(({ids, why}) => plain(`Not checked: ${ids.map(name).join(' with ')}. ${why}`)),
    plain(`Merge order: ${order.map(name).join(', ')}`),
  ].join('\n');
}
