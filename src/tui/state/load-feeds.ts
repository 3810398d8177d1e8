import type {Feed} from '../../control/types.js';
import type {FeedLine} from '../../core/generated/types.js';
import {explain, type Room} from './room.js';
import {currentRun, runsOf, selectedIndex} from './selection.js';
import type {RunFeed} from './state.js';

const KEPT = {feeds: 5, lines: 1000, chars: 500_000};

/** Adds lines, and lets the oldest go, so that a stream of any length takes the same memory. */
export function appendTo(old: RunFeed | undefined, {lines: fresh, cursor}: Feed): RunFeed {
  const all = [...(old?.lines ?? []), ...fresh];
  let [first, chars] = [all.length, 0];
  while (first > 0 && all.length - first < KEPT.lines && chars < KEPT.chars) {
    const {text, detail = ''} = all[--first] as FeedLine;
    chars += text.length + detail.length;
  }
  return {lines: all.slice(first), cursor, isCut: first > 0 || (old?.isCut ?? false)};
}

async function loadFeed(room: Room, id: string): Promise<void> {
  const old = room.state.feeds.get(id);
  const feed = await room.control.feed(id, old?.cursor).catch((error): Feed => {
    const line: FeedLine = {at: Date.now(), level: 'error', source: 'harness', text: explain(error)};
    const cursor = old?.cursor ?? {journal: 0, transcript: 0};
    return {lines: old?.lines.at(-1)?.text === line.text ? [] : [line], cursor};
  });
  if (old && feed.lines.length === 0 && JSON.stringify(feed.cursor) === JSON.stringify(old.cursor)) return;
  const others = [...room.state.feeds].filter(([other]) => other !== id);
  const current = others.filter(([other]) => other === currentRun(room.state)?.id);
  room.set({feeds: new Map([...others.slice(-KEPT.feeds), ...current, [id, appendTo(old, feed)]])});
}

/** Brings the current run's feed up to date, then reads its neighbours' ahead, so that a move paints once. */
export async function loadFeeds(room: Room): Promise<void> {
  const run = currentRun(room.state);
  if (!run) return;
  await loadFeed(room, run.id);
  for (const step of [1, -1]) {
    const neighbour = runsOf(room.state)[selectedIndex(room.state) + step];
    if (neighbour && !room.state.feeds.has(neighbour.id)) await loadFeed(room, neighbour.id);
  }
}
