import {oneLine, plural, some} from '../../core/text.js';
import {type Candidate, inOrder, type Request} from '../candidate.js';
import {isOffered} from './offered.js';

/** Up to this many files are simply listed. */
const FEW_FILES = 40;
const RELATED_FILES = 20;
const FOLDERS = 30;

function layoutOf(files: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const path of files) {
    const top = path.slice(0, path.indexOf('/') + 1 || undefined);
    counts.set(top, (counts.get(top) ?? 0) + 1);
  }
  const largest = [...counts].sort(([, a], [, b]) => b - a);
  return some(
    largest.map(([name, count]) => (name.endsWith('/') ? `${name} (${count})` : name)),
    FOLDERS,
  );
}

/** Spares a role its first few listings and searches. */
export function fileIndex(request: Request): Candidate[] {
  if (!isOffered(request, 'files')) return [];
  const files = [...request.listing.blobs.keys()];
  const isSmall = files.length <= FEW_FILES;
  const lines = isSmall ? files : [layoutOf(files), ...request.focus.related.slice(0, RELATED_FILES)];
  return [
    {
      source: 'files',
      name: 'file index',
      why: isSmall ? 'every file' : `of ${plural(files.length, 'file')}, those named like the task`,
      parts: inOrder(lines.map(line => `${oneLine(line)}\n`)),
      heading: isSmall ? 'The files at the start:' : 'The top of the repository, then files named like the task:',
      tag: 'files',
      ifCut: '[More were cut.]',
    },
  ];
}
