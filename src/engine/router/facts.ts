import type {Gate, Risk, Role, Verdict} from '../../core/generated/types.js';
import {defaultPolicy, type Policy} from '../../core/policy.js';
import {isRiskier, type RunState} from '../../runs/state.js';

export type Verifier = Extract<Role, Gate>;

export const policyOf = (run: RunState): Policy => run.pin?.policy ?? defaultPolicy;

export function modeOf({task, widened}: RunState): 'fast' | 'full' | 'goal' {
  if (task.mode !== 'auto') return task.mode;
  return widened === null ? 'fast' : 'full';
}

export const canWiden = (run: RunState): boolean => run.task.mode === 'auto' && run.widened === null;

export const usesRole = (run: RunState, role: Role): boolean =>
  policyOf(run).routing.modes[modeOf(run)].roles.includes(role);

/** Rules set the floor, and a model can only raise it. */
export function riskOf({change, raisedRisk}: RunState): {risk: Risk; reasons: readonly string[]} {
  if (!change || isRiskier(raisedRisk.risk, change.risk)) return raisedRisk;
  return {
    risk: change.risk,
    reasons: [...change.riskReasons, ...(raisedRisk.risk === change.risk ? raisedRisk.reasons : [])],
  };
}

export const hasChange = (run: RunState): boolean => run.tree !== run.base?.tree;

/** The verdict about the present tree. Those about any other tree count for nothing. */
export const verdictOf = (run: RunState, gate: Gate): Verdict | undefined => run.verdicts[`${gate}:${run.tree}`];

const WANTED: Record<Verifier, (change: NonNullable<RunState['change']>, risk: Risk) => boolean> = {
  'frontend-qa': change => change.ui,
  architecture: change => !change.docsOnly && (change.large || change.structural),
  semantic: (change, risk) => change.code && change.domain && risk !== 'low',
  reviewer: (change, risk) => !change.docsOnly || risk === 'high',
};

export const CODE_GATES = ['quality', 'security'] as const;

/** The model verifiers that the mode, the risk and the real diff call for. */
export function verifiersOf(run: RunState): Verifier[] {
  const {change} = run;
  if (!change) return [];
  return (Object.keys(WANTED) as Verifier[]).filter(
    role => usesRole(run, role) && WANTED[role](change, riskOf(run).risk),
  );
}

export const gatesOf = (run: RunState): Gate[] => [...CODE_GATES, ...verifiersOf(run)];

export const verdictsOf = (run: RunState): Verdict[] => gatesOf(run).flatMap(gate => verdictOf(run, gate) ?? []);

export const isAccepted = (run: RunState, reasonId: string): boolean =>
  run.approvals.some(({reasons}) => reasons.some(({id}) => id === reasonId));
