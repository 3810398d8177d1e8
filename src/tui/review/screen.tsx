import {Box, Text} from 'ink';
import type {DiffView} from '../../control/types.js';
import {oneLine, plural, shortHash} from '../../core/text.js';
import {showMatches} from '../panes/feed-rows.js';
import {highlight, Pane, useWindow} from '../panes/pane.js';
import {inner} from '../state/layout.js';
import {treeOf} from '../state/load-evidence.js';
import type {Reading, Size, State} from '../state/state.js';
import {cells, spread} from '../text/cells.js';
import {BUCKETS, diffStat, markOf, nameOf} from '../text/marks.js';
import {bold, cyan, dim, inverse, unstyled, yellow} from '../text/style.js';
import {type CodeRow, drawRow} from './document.js';
import {pageOf, TAB_IDS} from './tabs.js';

function tabBar({tab, run}: Reading, width: number): string {
  const tabs = TAB_IDS.map((id, index) =>
    id === tab
      ? inverse(bold(cyan(` ${index + 1} ${id} `)))
      : ` ${dim(String(index + 1))} ${width < 64 ? '' : `${id} `}`,
  ).join('');
  const standing = BUCKETS[run.bucket].paint(`${markOf(run)} ${oneLine(run.note)} `);
  return spread(` ${tabs}`, cells(tabs + standing) + 2 <= width ? standing : '', width);
}

/** The end of a path says more than its start. */
function pathEnd(path: string, width: number): string {
  const parts = oneLine(path).split('/');
  const forms = parts.map((_, first) => (first ? '…/' : '') + parts.slice(first).join('/'));
  return forms.find(form => cells(form) <= width) ?? parts.at(-1) ?? '';
}

function FileList({diff, path, ...size}: Size & {readonly diff: DiffView | undefined; readonly path?: string}) {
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

type Props = {readonly state: State; readonly reading: Reading; readonly size: Size};

export function ReviewScreen({state, reading, size}: Props) {
  const {rows, top, height, sidebar} = pageOf(state, reading, size);
  const {search, evidence, run} = reading;
  const inView = rows.slice(top, top + height);
  const shown = inView.map(drawRow).map(row => {
    const marked = showMatches(unstyled(row), search);
    return marked === unstyled(row) ? row : marked;
  });
  const path = inView.find((row): row is CodeRow => typeof row !== 'string')?.path;
  const diff = evidence && 'patch' in evidence.diff ? evidence.diff : undefined;
  const tree = treeOf(run);
  const caption = [
    search && yellow(`/${oneLine(search)}`),
    path && !sidebar && pathEnd(path, size.width / 3),
    tree && `tree ${shortHash(tree)}`,
    rows.length > height && dim(`${top + 1}–${top + inView.length} of ${rows.length}`),
  ];
  return (
    <>
      <Text>{tabBar(reading, size.width)}</Text>
      <Box>
        {sidebar > 0 && <FileList {...{diff, path}} width={sidebar} height={size.height - 1} />}
        <Pane
          title={nameOf(run)}
          caption={caption.filter(Boolean).join(' · ')}
          rows={shown}
          width={size.width - sidebar}
          height={size.height - 1}
          isFocused={!state.dialog}
        />
      </Box>
    </>
  );
}
