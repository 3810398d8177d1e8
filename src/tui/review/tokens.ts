import {compact, oneLine} from '../../core/text.js';
import {formatSpan} from '../../core/time.js';
import type {Evidence} from '../state/state.js';
import {pad} from '../text/cells.js';
import {cyan, dim, green, yellow} from '../text/style.js';
import {section} from './document.js';

const BAR = 24;

function gauge(name: string, spent: number, budget: number, format: (amount: number) => string): string {
  const share = Math.min(1, spent / Math.max(budget, 1));
  const full = Math.ceil(share * BAR);
  const bar = (share > 0.8 ? yellow : green)('■'.repeat(full)) + dim('·'.repeat(BAR - full));
  return `${pad(name, 16)} ${bar} ${format(spent)} of ${format(budget)}`;
}

export function tokenRows({review: {spent, budget, turns}}: Evidence): string[] {
  const rows = turns.map(
    ({role, model, reason, tokens, ms}) =>
      `${cyan(pad(oneLine(role), 16))} ${pad(oneLine(model), 14)} ${compact(tokens).padStart(5)} ${formatSpan(ms).padStart(6)}  ${dim(oneLine(reason))}`,
  );
  return [
    ...section('Budget', [
      gauge('turns', spent.turns, budget.turns, String),
      gauge('uncached tokens', spent.tokens, budget.tokens, compact),
      gauge('time', spent.ms, budget.ms, formatSpan),
    ]),
    ...section('Model turns', rows.length > 0 ? rows : [dim('None yet.')]),
  ];
}
