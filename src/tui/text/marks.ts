import type {Bucket, OverlapPair, RunView, Stage} from '../../core/generated/types.js';
import {oneLine, shortId} from '../../core/text.js';
import {formatSpan} from '../../core/time.js';
import {blue, bold, cyan, dim, green, magenta, normal, red, type Style, yellow} from './style.js';

export type Look = {readonly mark: string; readonly paint: Style};

export const BUCKETS: Record<Bucket, Look & {readonly word: string}> = {
  queued: {mark: '○', paint: normal, word: 'queued'},
  running: {mark: '◐', paint: cyan, word: 'running'},
  testing: {mark: '◆', paint: blue, word: 'testing'},
  needs_input: {mark: '▲', paint: yellow, word: 'need you'},
  ready: {mark: '✓', paint: green, word: 'ready'},
  stopped: {mark: '■', paint: red, word: 'stopped'},
};

export const STAGES: Record<Stage['status'], Look> = {
  pending: {mark: '·', paint: dim},
  running: {mark: '◐', paint: cyan},
  passed: {mark: '✓', paint: green},
  flaky: {mark: '≈', paint: yellow},
  failed: {mark: '✕', paint: red},
  unavailable: {mark: '?', paint: yellow},
  unchecked: {mark: '−', paint: yellow},
  accepted: {mark: '!', paint: yellow},
  waiting: {mark: '▲', paint: yellow},
};

export const COLLISIONS: Record<OverlapPair['result'], Look & {readonly word: string}> = {
  conflict: {mark: '✕', paint: red, word: 'conflict'},
  breaks_together: {mark: '!', paint: magenta, word: 'break together'},
  same_files: {mark: '~', paint: dim, word: 'same files'},
};

export const markOf = (run: RunView): string => (run.wait?.kind === 'question' ? '?' : BUCKETS[run.bucket].mark);

export const nameOf = (run: RunView): string => `${shortId(run.id)} ${oneLine(run.title)}`;

/** The gates of the present tree, in order. Marks that are not plain to all come with their word. */
export const pipeline = (run: RunView): string[] =>
  run.stages.map(({name, status}) => {
    const {mark, paint} = STAGES[status];
    const word = ['flaky', 'unavailable', 'unchecked', 'accepted'].includes(status) ? ` ${status}` : '';
    const label = (status === 'pending' ? dim : status === 'running' ? bold : normal)(oneLine(name));
    return `${label} ${paint(mark + word)}`;
  });

export const diffStat = ({added, removed}: {readonly added: number; readonly removed: number}): string =>
  `${green(`+${added}`)} ${red(`−${removed}`)}`;

/** No finer than a minute, so that a screen at rest stays still. */
export function age(ms: number): string {
  if (ms < 60_000) return 'now';
  const unit = ms < 3_600_000 ? 60_000 : 3_600_000;
  return formatSpan(ms - (ms % unit));
}

/** Scaled to no less than a large turn, so that a few small ones look small. */
const LARGE_TURN = 50_000;

export function sparkline(samples: readonly number[]): string {
  const most = Math.max(LARGE_TURN, ...samples);
  return samples.map(sample => '▁▂▃▄▅▆▇'[Math.round((sample / most) * 6)]).join('');
}

export const hint = (key: string, label: string): string => `${bold(cyan(key))} ${label}`;
