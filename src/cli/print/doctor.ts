import type {Diagnosis} from '../../control/doctor.js';
import {plain} from '../../core/text.js';
import {indent, paint} from './style.js';

export const diagnosesText = (found: readonly Diagnosis[]): string =>
  found
    .flatMap(({name, ok, detail, next, notes}) => {
      const [first, ...rest] = plain(detail).split('\n');
      const more = [...rest, ...notes, ...(next ? [`Next: ${next}`] : [])];
      return [
        `${ok ? paint('green', 'ok  ') : paint('red', 'FAIL')} ${plain(name).padEnd(11)} ${first}`,
        ...more.map(line => indent(plain(line), 17)),
      ];
    })
    .join('\n');
