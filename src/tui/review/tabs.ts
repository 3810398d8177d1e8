import {feedRows} from '../panes/feed-rows.js';
import {bodySize, inner} from '../state/layout.js';
import {clamp} from '../state/selection.js';
import type {Evidence, Reading, RunFeed, Size, State, TabId} from '../state/state.js';
import {dim} from '../text/style.js';
import {diffRows} from './diff.js';
import {prose, type Row} from './document.js';
import {gateRows} from './gates.js';
import {summaryRows} from './summary.js';
import {tokenRows} from './tokens.js';

type Tab = {
  readonly rows: (evidence: Evidence, width: number, feed: RunFeed | undefined) => Row[];
  /** What its rows are made from, when that is not all of the evidence. */
  readonly source?: (evidence: Evidence, feed: RunFeed | undefined) => unknown;
};

const TABS: Record<TabId, Tab> = {
  Summary: {rows: summaryRows},
  Diff: {rows: diffRows, source: evidence => evidence.diff},
  Gates: {rows: gateRows},
  Plan: {rows: ({review}, width) => (review.plan ? prose(review.plan, width) : [dim('This run has no plan.')])},
  Transcript: {
    rows: ({review}, width, feed) =>
      feed ? feedRows(review.run.id, feed, {level: 'debug', search: '', width, isWhole: true}) : [],
    source: (_, feed) => feed,
  },
  Tokens: {rows: tokenRows},
};

export const TAB_IDS = Object.keys(TABS) as TabId[];

export type Page = Size & {
  readonly rows: readonly Row[];
  readonly top: number;
  readonly lastTop: number;
  /** Of the list of files beside a diff, or 0 where there is no room for it. */
  readonly sidebar: number;
  /** Of the start of the diff beside a summary, likewise. */
  readonly preview: number;
};

let last: {readonly key: string; readonly source: unknown; readonly rows: Row[]} | undefined;

/** The open tab as rows, and the part of them in view. Rows are laid out again only when their source changes. */
export function pageOf(state: State, {run, evidence, tab, tops}: Reading, body = bodySize(state)): Page {
  const sidebar = tab === 'Diff' && body.width >= 120 ? Math.min(48, Math.floor(body.width / 4)) : 0;
  const preview = tab === 'Summary' && body.width >= 140 ? Math.floor(body.width * 0.55) : 0;
  const {width, height} = inner({width: body.width - sidebar - preview, height: body.height - 1});
  const feed = state.feeds.get(run.id);
  const key = `${tab} ${width}`;
  const source = evidence && (TABS[tab].source?.(evidence, feed) ?? evidence);
  if (last?.key !== key || last.source !== source) {
    last = {key, source, rows: evidence ? TABS[tab].rows(evidence, width, feed) : [dim('Reading…')]};
  }
  // In a diff the last file and hunk can reach the top too, so that a jump always lands in the same place.
  const lastStop = tab === 'Diff' ? last.rows.findLastIndex(row => typeof row !== 'string' && row.stop) : 0;
  const lastTop = Math.max(0, last.rows.length - height, lastStop);
  return {rows: last.rows, top: clamp(tops[tab] ?? 0, 0, lastTop), lastTop, width, height, sidebar, preview};
}
