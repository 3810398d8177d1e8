import type {ReactNode} from 'react';

/** A dialog as drawn: a pane across the bottom, so that what it is about stays in view above it. */
export type Sheet = {
  readonly title: string;
  /** Inside its border. */
  readonly height: number;
  readonly rows?: readonly string[];
  readonly content?: ReactNode;
  readonly caption?: string;
  /** For the footer, the most needed first. */
  readonly hints: readonly string[];
};
