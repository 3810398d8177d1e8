import {Box, Text} from 'ink';
import {memo, type ReactNode, useRef} from 'react';
import {clamp} from '../state/selection.js';
import type {Size} from '../state/state.js';
import {cells, cut, pad} from '../text/cells.js';
import {bold, cyan, dim, inverse, type Style, unstyled} from '../text/style.js';

export type PaneProps = Size & {readonly isFocused: boolean};

type Props = PaneProps & {
  readonly title: string;
  /** At the right of the bottom border. */
  readonly caption?: string;
  readonly rows?: readonly string[];
  /** Components to hold instead of rows. */
  readonly children?: ReactNode;
};

function border([left, right]: string, label: string, width: number, paint: Style, isAtEnd = false): string {
  const text = label ? ` ${cut(label, width - 6)} ` : '';
  const rule = '─'.repeat(Math.max(0, width - 3 - cells(text)));
  return paint(`${left}${isAtEnd ? rule : '─'}`) + text + paint(`${isAtEnd ? '─' : rule}${right}`);
}

/** A titled frame of an exact size. Rows are cut to fit, and drawn as one text, which is the cheapest for Ink. */
export const Pane = memo(({title, caption = '', rows = [], children, width, height, isFocused}: Props) => {
  const paint = isFocused ? cyan : dim;
  const top = border('╭╮', isFocused ? bold(title) : title, width, paint);
  const bottom = border('╰╯', caption, width, paint, true);
  const side = paint('│');
  const each = (draw: (row: number) => string): string[] => Array.from({length: height - 2}, (_, row) => draw(row));
  if (!children) {
    const body = each(row => `${side} ${pad(rows[row] ?? '', width - 4)} ${side}`);
    return <Text>{[top, ...body, bottom].join('\n')}</Text>;
  }
  const edge = <Text>{each(() => side).join('\n')}</Text>;
  return (
    <Box flexDirection="column" width={width} flexShrink={0}>
      <Text>{top}</Text>
      <Box height={height - 2}>
        {edge}
        <Box flexDirection="column" width={width - 2} paddingX={1}>
          {children}
        </Box>
        {edge}
      </Box>
      <Text>{bottom}</Text>
    </Box>
  );
});

/** The selected row: a bar in the pane that has the focus. */
export const highlight = (row: string, width: number, isFocused: boolean): string =>
  isFocused ? inverse(pad(unstyled(row), width)) : row;

/** The first row of a list to draw. It moves only when the cursor nears an edge. */
export function useWindow(cursor: number, count: number, height: number): number {
  const top = useRef(0);
  const margin = Math.min(2, Math.floor((height - 1) / 3));
  const near = clamp(top.current, cursor + margin + 1 - height, cursor - margin);
  top.current = clamp(near, 0, count - height);
  return top.current;
}
