import {type Binding, invoke, keyLabel} from '../keys/binding.js';
import {highlight} from '../panes/pane.js';
import type {Room} from '../state/room.js';
import {clamp} from '../state/selection.js';
import type {Size, State} from '../state/state.js';
import type {Key} from '../terminal/keys.js';
import {pad} from '../text/cells.js';
import {textOf} from '../text/editing.js';
import {hint} from '../text/marks.js';
import {cyan, dim} from '../text/style.js';
import type {Palette} from './dialog.js';
import {editLine, promptRow} from './prompt.js';
import type {Sheet} from './sheet.js';

const SHOWN = 10;

/** A match in the name comes before one in the description, and what applies now before what does not. */
function matches(bindings: readonly Binding[], state: State, {draft}: Palette): Binding[] {
  const text = textOf(draft).trim().toLowerCase();
  const rank = ({label, whyNot}: Binding): number =>
    (label.toLowerCase().startsWith(text) ? 0 : 2) + (whyNot?.(state) ? 1 : 0);
  return bindings
    .filter(({label, says}) => text.split(/\s+/).every(word => `${label} ${says}`.toLowerCase().includes(word)))
    .sort((a, b) => rank(a) - rank(b));
}

export function pressInPalette(room: Room, palette: Palette, key: Key, bindings: readonly Binding[]): unknown {
  const found = matches(bindings, room.state, palette);
  const step = {down: 1, tab: 1, 'ctrl-n': 1, up: -1, 'shift-tab': -1, 'ctrl-p': -1}[key.name];
  if (step) return room.set({dialog: {...palette, cursor: clamp(palette.cursor + step, 0, found.length - 1)}});
  if (key.name !== 'enter' && key.name !== 'escape') {
    return room.set({dialog: {...palette, draft: editLine(palette.draft, key), cursor: 0}});
  }
  room.set({dialog: null});
  const binding = found[palette.cursor];
  return key.name === 'enter' && binding && invoke(room, [binding]);
}

export function paletteSheet(state: State, palette: Palette, size: Size, bindings: readonly Binding[]): Sheet {
  const found = matches(bindings, state, palette);
  const height = Math.min(SHOWN, size.height - 1);
  const top = Math.max(0, palette.cursor + 1 - height);
  const list = found.slice(top, top + height).map((binding, index) => {
    const whyNot = binding.whyNot?.(state);
    const [key, label] = [pad(keyLabel(binding), 8), pad(binding.label, 16)];
    const row = whyNot ? dim(`${key} ${label} ${whyNot}`) : `${cyan(key)} ${label} ${dim(binding.says)}`;
    return highlight(row, size.width, top + index === palette.cursor);
  });
  const input = promptRow({label: ': ', placeholder: 'type to find a command', draft: palette.draft}, size.width);
  const hints = [hint('Enter', 'run'), hint('↑↓', 'move'), hint('Esc', 'close')];
  return {
    title: 'Commands',
    height: height + 1,
    rows: [input, ...(list.length ? list : [dim('None matches.')])],
    hints,
  };
}
