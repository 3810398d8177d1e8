import {oneLine} from '../../core/text.js';
import {paint, type Style} from './style.js';

export type Cell = string | readonly [text: string, style: Style];

/** Columns padded to line up. The last is left free, so it alone should hold text that may be wide. */
export function table(rows: readonly (readonly Cell[])[]): string {
  const textOf = (cell: Cell): string => {
    const text = typeof cell === 'string' ? cell : cell[0];
    return text.match(/^ */)?.[0] + oneLine(text);
  };
  const widths: number[] = [];
  for (const row of rows) {
    row.slice(0, -1).forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, textOf(cell).length);
    });
  }
  const draw = (cell: Cell, column: number): string => {
    const text = textOf(cell).padEnd(widths[column] ?? 0);
    return typeof cell === 'string' ? text : paint(cell[1], text);
  };
  return rows.map(row => row.map(draw).join('  ').trimEnd()).join('\n');
}
