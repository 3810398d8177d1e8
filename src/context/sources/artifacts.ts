import {isWriter} from '../../runs/state.js';
import {type Candidate, partsOf, type Request} from '../candidate.js';
import {planText} from '../plan-text.js';

const artifact = (name: string, heading: string, tag: string, text = ''): Candidate => ({
  source: 'artifacts',
  name,
  why: 'made by this run',
  parts: partsOf(text),
  heading,
  tag,
  ifCut: '[The rest was cut.]',
});

/** What earlier roles and gates of this run have found. */
export function artifacts({run, role}: Request): Candidate[] {
  const {plan, report, verdicts, tree, base} = run;
  const planHeading = role === 'planner' ? 'Your earlier plan, which the user sent back:' : 'The plan:';
  const planned = artifact('plan.md', planHeading, 'plan', plan ? planText(plan) : '');
  if (tree === base?.tree) return [planned];
  const quality = isWriter(role) ? undefined : verdicts[`quality:${tree}`];
  return [
    planned,
    artifact('implementation.json', "The implementer's report:", 'report', report?.summary),
    artifact('quality.json', 'The checks on this tree:', 'output', quality && `${quality.verdict}. ${quality.summary}`),
  ];
}
