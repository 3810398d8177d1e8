import {memo} from 'react';
import type {DiffView} from '../../control/types.js';
import {oneLine, plural} from '../../core/text.js';
import {highlight, Pane, useWindow} from '../panes/pane.js';
import {inner} from '../state/layout.js';
import type {Evidence, Size} from '../state/state.js';
import {cells, spread} from '../text/cells.js';
import {diffStat} from '../text/marks.js';
import {dim, yellow} from '../text/style.js';
import {diffRows} from './diff.js';
import {drawRow} from './document.js';

/** The end of a path says more than its start. */
export function pathEnd(path: string, width: number): string {
  const parts = oneLine(path).split('/');
  const forms = parts.map((_, first) => (first ? '…/' : '') + parts.slice(first).join('/'));
  return forms.find(form => cells(form) <= width) ?? parts.at(-1) ?? '';
}

export function FileList({diff, path, ...size}: Size & {readonly diff: DiffView | undefined; readonly path?: string}) {
  const {width, height} = inner(size);
  const files = diff?.files ?? [];
  const cursor = files.findIndex(file => file.path === path);
  const top = useWindow(cursor, files.length, height);
  const rows = files.slice(top, top + height).map((file, index) => {
    const stat = file.binary ? dim('binary') : diffStat(file);
    return highlight(spread(pathEnd(file.path, width - cells(stat) - 1), stat, width), width, top + index === cursor);
  });
  const caption = diff && diff.fileCount > files.length ? yellow(`the first ${files.length} listed`) : '';
  return <Pane {...size} title={plural(diff?.fileCount ?? 0, 'file')} {...{rows, caption}} isFocused={false} />;
}

/** More of a patch than any screen shows. */
const PREVIEW_CHARS = 30_000;

export const DiffPreview = memo(({evidence, ...size}: Size & {readonly evidence: Evidence | null}) => {
  const {width, height} = inner(size);
  const diff = evidence?.diff;
  const start = diff && 'patch' in diff ? {...diff, patch: diff.patch.slice(0, PREVIEW_CHARS)} : diff;
  const rows = evidence && start ? diffRows({...evidence, diff: start}, width) : [];
  const caption = rows.length > height ? yellow('there is more: d opens it all') : '';
  return <Pane {...size} title="Diff" caption={caption} rows={rows.slice(0, height).map(drawRow)} isFocused={false} />;
});
