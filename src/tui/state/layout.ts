import {formatClock} from '../../core/time.js';
import {clip, hang} from '../text/rows.js';
import {cyan, green, normal, red, type Style, yellow} from '../text/style.js';
import {clamp} from './selection.js';
import type {Notice, PaneId, Size, State} from './state.js';

export const SMALLEST: Size = {width: 24, height: 8};

const TONES: Record<Notice['tone'], [mark: string, paint: Style]> = {
  done: [green(' ✓ '), normal],
  info: [cyan(' • '), normal],
  warning: [yellow(' ▲ '), yellow],
  error: [red(' ✕ '), red],
};

function rowsOf(notices: readonly Notice[], {width, height}: Size): string[] {
  const rows = notices.flatMap(({tone, text}) => hang(TONES[tone][0], text, width - 1, TONES[tone][1]));
  return clip(rows, Math.max(1, Math.floor(height / 5)));
}

/** Under the header: whatever holds all work up. */
export function alertRows({board, problem, size}: State): string[] {
  const problems = [problem, board?.service.problem].flatMap(each => (each ? [`${each.message} ${each.next}`] : []));
  const pauses = (board?.pauses ?? []).map(({kind, message, until}) => {
    const end = until ? ` Resumes at ${formatClock(until)}.` : kind === 'user' ? ' Press p to resume.' : '';
    return `${message}${end}`;
  });
  const toned = (tone: Notice['tone'], texts: string[]): Notice[] => texts.map(text => ({tone, text}));
  return rowsOf([...toned('error', problems), ...toned('warning', pauses)], size);
}

/** In place of the footer: what the last action came to. */
export const noticeRows = ({notices, size}: State): string[] => rowsOf(notices, size);

/** What is left between the header and the footer. */
export const bodySize = (state: State): Size => ({
  width: state.size.width,
  height: state.size.height - 1 - alertRows(state).length - Math.max(1, noticeRows(state).length),
});

/** The room inside a pane's border and padding. */
export const inner = ({width, height}: Size): Size => ({width: width - 4, height: Math.max(0, height - 2)});

export type Placed = Size & {readonly id: PaneId};

/** The panes, as rows of panes. Four in a grid when wide, three tiers at 80 columns, and one when small or zoomed. */
export function placePanes(state: State, {width, height}: Size): Placed[][] {
  if (state.isZoomed || width < 60 || height < 14) return [[{id: state.focus, width, height}]];
  const isWide = width >= 120;
  const workers = Math.max(state.board?.workers.length ?? 0, 3);
  const low = clamp(isWide ? Math.max(workers + 3, Math.round(height * 0.3)) : workers + 2, 4, Math.floor(height / 3));
  const left = Math.round(width * (isWide ? 0.5 : 0.58));
  const pair = (ids: [PaneId, PaneId], rows: number): Placed[] => [
    {id: ids[0], width: left, height: rows},
    {id: ids[1], width: width - left, height: rows},
  ];
  if (isWide) return [pair(['queue', 'events'], height - low), pair(['workers', 'overlap'], low)];
  const events = Math.floor((height - low) / 2);
  return [
    [{id: 'queue', width, height: height - low - events}],
    [{id: 'events', width, height: events}],
    pair(['workers', 'overlap'], low),
  ];
}

/** The room inside a pane, or the room that it would have alone if it is not on screen. */
export function paneSize(state: State, id: PaneId): Size {
  const body = bodySize(state);
  const panes = placePanes(state, body).flat();
  return inner(panes.find(pane => pane.id === id) ?? body);
}
