import {type Group, keyLabel} from '../keys/binding.js';
import {bodySize, inner} from '../state/layout.js';
import type {Room} from '../state/room.js';
import {clamp} from '../state/selection.js';
import type {Size, State} from '../state/state.js';
import type {Key} from '../terminal/keys.js';
import {cut, pad} from '../text/cells.js';
import {hint} from '../text/marks.js';
import {bold, cyan, dim} from '../text/style.js';
import type {Help} from './dialog.js';
import type {Sheet} from './sheet.js';

/** The keys of this screen, in two columns when there is room. One that does not apply says why. */
function helpRows(state: State, groups: readonly Group[], width: number): string[] {
  const blocks = groups.map(({title, bindings}) => [
    bold(title),
    ...bindings.map(binding => {
      const [key, whyNot] = [pad(keyLabel(binding), 13), binding.whyNot?.(state)];
      return whyNot ? dim(`${key} ${binding.label}: ${whyNot}`) : `${cyan(key)} ${binding.says}`;
    }),
    '',
  ]);
  const all = blocks.flat();
  if (width < 130) return all;
  const half = Math.floor(width / 2);
  const split = blocks.findIndex((_, index) => blocks.slice(0, index).flat().length >= all.length * 0.4);
  const [left, right] = [blocks.slice(0, split).flat(), blocks.slice(split).flat()];
  const length = Math.max(left.length, right.length);
  return Array.from({length}, (_, row) => `${pad(left[row] ?? '', half - 2)}  ${cut(right[row] ?? '', half)}`);
}

export function pressInHelp(room: Room, help: Help, {name}: Key, groups: readonly Group[]): void {
  const {width, height} = inner(bodySize(room.state));
  const steps = {j: 1, down: 1, k: -1, up: -1, space: height, pagedown: height, pageup: -height, g: -1000, G: 1000};
  const step = steps[name as keyof typeof steps];
  const lastTop = helpRows(room.state, groups, width).length - height;
  if (step) room.set({dialog: {...help, top: clamp(help.top + step, 0, lastTop)}});
  else if (['escape', 'enter', '?', 'q'].includes(name)) room.set({dialog: null});
}

export function helpSheet(state: State, {top}: Help, {width, height}: Size, groups: readonly Group[]): Sheet {
  const rows = helpRows(state, groups, width);
  const caption = rows.length > top + height + 1 ? '↓ more' : '';
  return {title: 'Keys', height, rows: rows.slice(top), caption, hints: [hint('j k', 'scroll'), hint('Esc', 'close')]};
}
