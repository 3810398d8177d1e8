import type {ContextView} from '../../control/knowledge/context.js';
import {compact, oneLine, shortHash} from '../../core/text.js';
import {formatClock} from '../../core/time.js';
import {paint, type Style} from './style.js';
import {table} from './table.js';

const STYLES: Record<ContextView['entries'][number]['status'], Style> = {
  whole: 'green',
  excerpt: 'green',
  cut: 'yellow',
  'left-out': 'dim',
};

function packageText({role, kind, at, tokens, budget, commit, entries, warnings, promptBytes}: ContextView): string {
  const size = `${tokens} of ${budget} tokens from ${shortHash(commit)}, in a prompt of ${compact(promptBytes)} bytes`;
  const rows = entries.map(({source, name, status, why, tokens}) => [
    `  ${source}`,
    [status, STYLES[status]] as const,
    String(tokens).padStart(5),
    `${name}: ${why}`,
  ]);
  return [
    `${paint('bold', `${role}, ${kind}`)} at ${formatClock(at)}: ${size}`,
    ...warnings.map(warning => paint('yellow', `  ${oneLine(warning)}`)),
    table(rows) || '  Nothing new.',
  ].join('\n');
}

export const contextText = (packages: readonly ContextView[]): string =>
  packages.map(packageText).join('\n\n') || 'No prompt has been made yet.';
