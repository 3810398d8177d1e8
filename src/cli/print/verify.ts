import type {Audit} from '../../control/verify/verify.js';
import {oneLine, plural, shortId} from '../../core/text.js';
import {indent, paint} from './style.js';

const SHOWN = 5;

export function auditText({step, passed, runs, hosts, rules}: Audit, verbose = false): string {
  // With no runs, a rule that holds has shown nothing.
  const telling = rules.filter(({rejections}) => runs.length > 0 || rejections.length > 0);
  const lines = telling.flatMap(({id, says, next, rejections}) => {
    const mark = rejections.length === 0 ? paint('green', 'ok  ') : paint('red', 'FAIL');
    const shown = verbose ? rejections : rejections.slice(0, SHOWN);
    const details = [
      ...shown.map(({run, message}) => oneLine(`${run ? `${shortId(run)}: ` : ''}${message}`)),
      ...(shown.length < rejections.length ? [`… and ${rejections.length - shown.length} more: use --verbose.`] : []),
      ...(rejections.length > 0 ? [`Next: ${next}`] : []),
    ];
    return [`${mark} ${id.padEnd(18)} ${says}`, ...details.map(line => indent(line, 24))];
  });
  const where = hosts.length > 0 ? oneLine(`, whose turns went to ${hosts.join(', ')}`) : '';
  return [...lines, '', `${step} ${passed ? 'passed' : 'failed'} on ${plural(runs.length, 'run')}${where}.`].join('\n');
}
