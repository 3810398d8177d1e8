import type {CheckResult, Finding, Reason, Severity, Verdict} from '../../core/generated/types.js';
import {shortHash, some} from '../../core/text.js';
import type {RunState} from '../../runs/state.js';
import {isAccepted, policyOf, riskOf, verdictOf, verdictsOf} from './facts.js';

const SEVERITIES: readonly Severity[] = ['low', 'medium', 'high', 'critical'];

export const atLeast = (findings: readonly Finding[], severity: Severity): Finding[] =>
  findings.filter(finding => SEVERITIES.indexOf(finding.severity) >= SEVERITIES.indexOf(severity));

/** The scan's findings are known as soon as the tree is; the gate adds those of the project's own commands. */
export const findingsOf = (run: RunState): readonly Finding[] => verdictOf(run, 'security')?.findings ?? run.findings;

export const describeFinding = ({severity, path, line, message}: Finding): string =>
  `${severity}: ${path ? `${path}${line ? `:${line}` : ''}: ` : ''}${message}`;

export const findingSubject = ({rule, path}: Finding): string => `finding:${rule}:${path}`;
export const checkSubject = ({name}: CheckResult): string => `check:${name}`;

export const openFindings = (run: RunState): Finding[] =>
  atLeast(findingsOf(run), policyOf(run).routing.security.ask).filter(({id}) => !isAccepted(run, `finding:${id}`));

function reasonsOfVerdict({gate, tree, verdict, checks, summary, blockers}: Verdict): Reason[] {
  const redOnBase = checks.filter(check => check.status === 'failed_on_base' && gate === 'quality');
  const cannotRun = checks.filter(check => check.status === 'cannot_run');
  const reasons: Reason[] = [
    ...redOnBase.map(
      (check): Reason => ({
        id: `${gate}:base-red:${check.name}:${tree}`,
        kind: 'base-red',
        text: `The check "${check.name}" fails, and fails the same way on the base commit.`,
        allows: `committing with "${check.name}" still red`,
        loop: 'quality',
        subject: checkSubject(check),
      }),
    ),
    ...cannotRun.map(
      ({name, problem}): Reason => ({
        id: `${gate}:cannot-run:${name}:${tree}`,
        kind: 'unavailable',
        text: `The check "${name}" cannot run. ${problem?.message ?? ''} ${problem?.next ?? ''}`.trim(),
        allows: `committing without "${name}" having run`,
      }),
    ),
  ];
  // Missing browser evidence is reported with the result rather than asked about.
  if (verdict !== 'unavailable' || cannotRun.length > 0 || gate === 'frontend-qa') return reasons;
  const text = `The ${gate} gate could not check this: ${blockers.join('; ') || summary}`;
  return [
    ...reasons,
    {id: `${gate}:unavailable:${tree}`, kind: 'unavailable', text, allows: `committing without the ${gate} gate`},
  ];
}

/** Every ground for approval of the present tree, accepted or not. All but findings name the tree in their id. */
export function reasonsOf(run: RunState): Reason[] {
  const {risk, reasons} = riskOf(run);
  const tree = run.tree ?? '';
  const paths = run.change?.protectedPaths ?? [];
  const highRisk: Reason = {
    id: `risk:${tree}`,
    kind: 'risk',
    text: `High risk: ${some(reasons, 5) || 'no reason given'}.`,
    allows: `committing tree ${shortHash(tree)} to a local branch`,
  };
  const isProtected: Reason = {
    id: `protected:${tree}`,
    kind: 'protected',
    text: `Protected files changed: ${some(paths, 10)}.`,
    allows: 'committing these edits to protected files',
  };
  const findings = atLeast(findingsOf(run), policyOf(run).routing.security.ask).map(
    (finding): Reason => ({
      id: `finding:${finding.id}`,
      kind: 'finding',
      text: describeFinding(finding),
      allows: 'this finding, for as long as its hunk stands',
      loop: 'security',
      subject: findingSubject(finding),
    }),
  );
  return [
    ...(risk === 'high' ? [highRisk] : []),
    ...(paths.length > 0 ? [isProtected] : []),
    ...findings,
    ...verdictsOf(run).flatMap(reasonsOfVerdict),
  ];
}

export const openReasons = (run: RunState): Reason[] => reasonsOf(run).filter(({id}) => !isAccepted(run, id));
