import type {State} from '../state/state.js';
import {cells} from '../text/cells.js';
import {hint} from '../text/marks.js';
import {keyLabel, keyName} from './binding.js';
import {bindingsFor} from './table.js';

/** The keys that apply now. */
export function footerHints(state: State): string[] {
  const offered = bindingsFor(state).filter(binding => binding.footer?.(state) && !binding.whyNot?.(state));
  return offered
    .filter((binding, index) => offered.findIndex(({keys}) => keys[0] === binding.keys[0]) === index)
    .map(binding => {
      const isPair = binding.keys.every(key => key.length === 1);
      return hint(isPair ? keyLabel(binding) : keyName(binding.keys[0] ?? ''), binding.label);
    });
}

/** As many hints as fit. The last `kept` stay, and those before them give way from the end. */
export function footerRow(hints: readonly string[], width: number, kept = 0): string {
  const shown = [...hints];
  const row = (gap: string): string => ` ${shown.join(gap)}`;
  while (shown.length > kept + 1 && cells(row('  ')) > width) shown.splice(-kept - 1, 1);
  return row(cells(row('   ')) > width ? '  ' : '   ');
}
