import type {FeedLine} from '../../core/generated/types.js';
import {oneLine, shortId} from '../../core/text.js';
import type {EventsView, RunFeed} from '../state/state.js';
import {pad} from '../text/cells.js';
import {clip, wrap} from '../text/rows.js';
import {cyan, dim, inverse, normal, red, type Style, yellow} from '../text/style.js';

const LEVELS: Record<FeedLine['level'], {rank: number; paint: Style}> = {
  debug: {rank: 0, paint: dim},
  info: {rank: 1, paint: normal},
  warn: {rank: 2, paint: yellow},
  error: {rank: 3, paint: red},
};
const BRIEF_ROWS = 3;

export type FeedLook = Pick<EventsView, 'level' | 'search'> & {readonly width: number; readonly isWhole: boolean};

/** Shows where a search matched in an unstyled row. */
export function showMatches(row: string, search: string): string {
  if (!search) return row;
  return row.replace(new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi'), inverse);
}

function draw(line: FeedLine, {width, isWhole, search}: FeedLook): string[] {
  const [clock, source] = [width >= 50 ? 9 : 0, width >= 100 ? 16 : width >= 36 ? 12 : 0];
  const room = width - clock - source;
  const start =
    dim(`${new Date(line.at).toTimeString().slice(0, 8)} `.slice(0, clock)) +
    (source ? `${cyan(pad(oneLine(line.source), source - 1))} ` : '');
  const rows = wrap(isWhole ? line.text : oneLine(line.text.slice(0, room * 8)), room);
  const text = isWhole ? rows : clip(rows, BRIEF_ROWS);
  const detail = isWhole && line.detail ? wrap(line.detail, room - 2) : [];
  return [
    ...text.map(row => LEVELS[line.level].paint(showMatches(row, search))),
    ...detail.map(row => dim(`│ ${showMatches(row, search)}`)),
  ].map((row, index) => (index ? ' '.repeat(clock + source) : start) + row);
}

const drawn = new WeakMap<FeedLine, {readonly key: string; readonly rows: string[]}>();

/** The last `most` rows of a feed. Each line is laid out once, and only when it comes into view. */
export function feedRows(id: string, feed: RunFeed, look: FeedLook, most = Number.POSITIVE_INFINITY): string[] {
  const key = `${look.width} ${look.isWhole} ${look.search}`;
  const search = look.search.toLowerCase();
  const groups: string[][] = [];
  let count = 0;
  for (let index = feed.lines.length - 1; index >= 0 && count < most; index--) {
    const line = feed.lines[index] as FeedLine;
    if (LEVELS[line.level].rank < LEVELS[look.level].rank) continue;
    if (search && !`${line.source} ${line.text} ${line.detail ?? ''}`.toLowerCase().includes(search)) continue;
    let known = drawn.get(line);
    if (known?.key !== key) {
      known = {key, rows: draw(line, look)};
      drawn.set(line, known);
    }
    groups.push(known.rows);
    count += known.rows.length;
  }
  if (feed.isCut) groups.push([dim(`Earlier lines are cut. See them with: harness tail ${shortId(id)}`)]);
  return groups.reverse().flat().slice(-Math.max(most, 1));
}
