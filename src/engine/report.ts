import {compact, head, oneLine, plural} from '../core/text.js';
import {formatSpan} from '../core/time.js';
import type {RunState} from '../runs/state.js';
import {riskOf, verdictsOf} from './router/facts.js';

const MOST_EVIDENCE = 8;
const brief = (text: string): string => head(oneLine(text), 400);

/** A finished run in Markdown: the goal, what changed, each gate, the approvals and the cost. */
export function reportOf(run: RunState): string {
  const {risk, reasons} = riskOf(run);
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`## ${title}\n\n${lines.join('\n')}\n`] : [];
  return [
    ...section('Goal', [run.task.goal]),
    ...section('What changed', [
      run.report?.summary ?? '',
      '',
      ...(run.change?.files ?? []).map(file => `- ${file.path} (+${file.added} −${file.removed})`),
    ]),
    ...section(
      'Gates',
      verdictsOf(run).flatMap(({gate, verdict, summary, evidence, checks}) => [
        `- ${gate}: ${verdict}. ${brief(summary)}`,
        ...checks.map(({name, status, ms}) => `  - ${name}: ${status.replaceAll('_', ' ')} in ${formatSpan(ms)}`),
        ...(gate === 'quality' ? [] : evidence.slice(0, MOST_EVIDENCE).map(item => `  - ${brief(item)}`)),
      ]),
    ),
    ...section('Risk', [risk, ...reasons.map(reason => `- ${reason}`)]),
    ...section(
      'Approvals',
      run.approvals.flatMap(({actor, reasons}) => reasons.map(({allows}) => `- ${actor} allowed ${allows}`)),
    ),
    ...section('Cost', [`${plural(run.spent.turns, 'model turn')}, ${compact(run.spent.tokens)} tokens`]),
  ].join('\n');
}
