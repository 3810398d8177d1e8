import {compact, plural} from '../core/text.js';
import type {RunState} from '../runs/state.js';
import {riskOf, verdictsOf} from './router/facts.js';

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
      verdictsOf(run).map(({gate, verdict, summary}) => `- ${gate}: ${verdict}. ${summary}`),
    ),
    ...section('Risk', [risk, ...reasons.map(reason => `- ${reason}`)]),
    ...section(
      'Approvals',
      run.approvals.flatMap(({actor, reasons}) => reasons.map(({allows}) => `- ${actor} allowed ${allows}`)),
    ),
    ...section('Cost', [`${plural(run.spent.turns, 'model turn')}, ${compact(run.spent.tokens)} tokens`]),
  ].join('\n');
}
