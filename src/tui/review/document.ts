import {wrap} from '../text/rows.js';
import {bold} from '../text/style.js';

/** A row of a diff. It is styled only once it is in view. */
export type CodeRow = {
  readonly text: string;
  readonly draw: (row: CodeRow) => string;
  readonly path: string;
  readonly stop?: 'file' | 'hunk';
};

export type Row = string | CodeRow;

export const drawRow = (row: Row): string => (typeof row === 'string' ? row : row.draw(row));

export const section = (title: string, rows: readonly string[]): string[] =>
  rows.length > 0 ? [bold(title), ...rows.map(row => `  ${row}`), ''] : [];

/** Prose is hard to read in very long rows. */
export const proseWidth = (width: number): number => Math.min(width - 2, 110);

export const prose = (text: string | null, width: number): string[] => (text ? wrap(text, proseWidth(width)) : []);
