import type {FeedLine} from '../../core/generated/types.js';
import {oneLine, plain} from '../../core/text.js';
import {formatClock} from '../../core/time.js';
import {indent, paint, type Style} from './style.js';

const STYLES: Record<FeedLine['level'], Style> = {debug: 'dim', info: 'reset', warn: 'yellow', error: 'red'};

export const feedText = (lines: readonly FeedLine[], verbose = false): string =>
  lines
    .filter(({level}) => verbose || level !== 'debug')
    .map(({at, level, source, text, detail}) => {
      const line = `${paint('dim', formatClock(at))} ${oneLine(source).padEnd(14)} ${paint(STYLES[level], oneLine(text))}`;
      return verbose && detail ? `${line}\n${indent(plain(detail).trimEnd(), 24)}` : line;
    })
    .join('\n');
