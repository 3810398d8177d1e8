import type {RunView} from '../../core/generated/types.js';
import type {CodeRow, Row} from '../review/document.js';
import {pageOf} from '../review/tabs.js';
import {notify, type Room, setReading} from '../state/room.js';
import {clamp, select} from '../state/selection.js';
import type {TabId} from '../state/state.js';
import {unstyled} from '../text/style.js';

const FOLLOW = Number.POSITIVE_INFINITY;

export function openReview(room: Room, run: RunView, tab: TabId): void {
  if (room.state.reading?.run.id === run.id) {
    setReading(room, {tab});
    return;
  }
  select(room, run.id);
  const tops = {Transcript: FOLLOW};
  room.set({reading: {run, tab, tops, evidence: null, sinceLastLook: false, wholeLogs: false, search: ''}});
}

export function scrollTo(room: Room, row: number): void {
  const {reading} = room.state;
  if (!reading) return;
  const {lastTop} = pageOf(room.state, reading);
  const top = reading.tab === 'Transcript' && row >= lastTop ? FOLLOW : clamp(row, 0, lastTop);
  setReading(room, {tops: {...reading.tops, [reading.tab]: top}});
}

/** Scrolls to the nearest row that fits: above the top row for -1, below it for 1, and from it on for 0. */
function seek(room: Room, direction: number, fits: (row: Row) => boolean): boolean {
  if (!room.state.reading) return false;
  const {rows, top} = pageOf(room.state, room.state.reading);
  const index =
    direction < 0
      ? rows.findLastIndex((row, at) => at < top && fits(row))
      : rows.findIndex((row, at) => at >= top + direction && fits(row));
  if (index >= 0) scrollTo(room, index);
  return index >= 0;
}

export function jump(room: Room, stop: CodeRow['stop'], direction: number): void {
  seek(room, direction, row => typeof row !== 'string' && row.stop === stop);
}

export function findText(room: Room, direction: number): void {
  const search = room.state.reading?.search.toLowerCase() ?? '';
  const fits = (row: Row): boolean =>
    (typeof row === 'string' ? unstyled(row) : row.text).toLowerCase().includes(search);
  if (seek(room, direction, fits)) return;
  if (direction === 0) seek(room, -1, fits);
  else notify(room, 'info', `No match ${direction < 0 ? 'above' : 'below'}.`);
}
