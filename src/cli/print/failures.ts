import type {FailureRecord} from '../../control/types.js';
import type {RunView} from '../../core/generated/types.js';
import {head, oneLine, shortId} from '../../core/text.js';
import {formatClock} from '../../core/time.js';
import {table} from './table.js';

export const failuresText = (failures: readonly FailureRecord[]): string =>
  table(
    failures.map(failure => [
      [formatClock(failure.at), 'dim'],
      shortId(failure.run),
      failure.step,
      [failure.class, 'red'],
      head(failure.message, 300),
    ]),
  ) || 'No step has failed.';

export const deadLettersText = (runs: readonly RunView[]): string =>
  runs
    .map(
      ({id, title, error}) =>
        `${shortId(id)}  ${title}\n  ${head(oneLine(error?.message ?? ''), 300)}\n  harness retry ${shortId(id)}`,
    )
    .join('\n') || 'No dead letters.';
