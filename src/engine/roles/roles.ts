import plannerSchema from '../../../schemas/roles/planner.json' with {type: 'json'};
import riskSchema from '../../../schemas/roles/risk.json' with {type: 'json'};
import verifierSchema from '../../../schemas/roles/verifier.json' with {type: 'json'};
import writerSchema from '../../../schemas/roles/writer.json' with {type: 'json'};
import {planText} from '../../context/plan-text.js';
import type {
  PlannerResult,
  RiskResult,
  Role,
  RunEvent,
  Verdict,
  VerifierResult,
  WriterResult,
} from '../../core/generated/types.js';
import validatePlan from '../../core/generated/validate-PlannerResult.js';
import validateRisk from '../../core/generated/validate-RiskResult.js';
import validateVerdict from '../../core/generated/validate-VerifierResult.js';
import validateWork from '../../core/generated/validate-WriterResult.js';
import type {Validator} from '../../core/validate.js';
import {fingerprint} from '../../gates/fingerprint.js';
import type {Verifier} from '../router/facts.js';

export type RoleRow<Result> = {
  readonly schema: object;
  readonly validate: Validator<Result>;
  /** What a schema cannot say. */
  contradiction?(result: Result): string | undefined;
  event(result: Result, turn: {tree: string; ms: number}): RunEvent;
  artifacts(result: Result): Record<string, string | object>;
};

const planner: RoleRow<PlannerResult> = {
  schema: plannerSchema,
  validate: validatePlan,
  event: result => ({type: 'plan.made', result}),
  artifacts: result => ({'plan.md': planText(result), 'project_profile.json': {stack: result.stack}}),
};

const riskClassifier: RoleRow<RiskResult> = {
  schema: riskSchema,
  validate: validateRisk,
  event: result => ({type: 'risk.assessed', result}),
  artifacts: result => ({'risk.json': result}),
};

const writer = (role: Role, artifact: string): RoleRow<WriterResult> => ({
  schema: writerSchema,
  validate: validateWork,
  event: result => ({type: 'work.reported', role, result}),
  artifacts: result => ({[artifact]: result}),
});

const verifier = (gate: Verifier, artifact: string): RoleRow<VerifierResult & Pick<Verdict, 'files'>> => ({
  schema: verifierSchema,
  validate: validateVerdict,
  contradiction: ({verdict, blockers}) =>
    verdict === 'works' && blockers.length > 0 ? 'the verdict is works, yet `blockers` is not empty' : undefined,
  event: ({verdict, summary, blockers, evidence, files}, {tree, ms}) => ({
    type: 'gate.finished',
    verdict: {
      gate,
      tree,
      verdict,
      summary,
      blockers,
      evidence,
      ...(files && {files}),
      fingerprint: fingerprint(...blockers),
      checks: [],
      findings: [],
      ms,
    },
  }),
  artifacts: result => ({[artifact]: result}),
});

/** How each role answers, and what its answer means. Its instructions are in src/context/contracts.ts. */
export const ROLES = {
  planner,
  'risk-classifier': riskClassifier,
  implementer: writer('implementer', 'implementation.json'),
  'test-generator': writer('test-generator', 'test_result.json'),
  'ci-repair': writer('ci-repair', 'ci_repair.json'),
  'frontend-qa': verifier('frontend-qa', 'frontend_qa.json'),
  architecture: verifier('architecture', 'architecture_consistency.json'),
  semantic: verifier('semantic', 'semantic_conflict.json'),
  reviewer: verifier('reviewer', 'review.json'),
} as Record<Role, RoleRow<unknown>>;

/** Roles that answer alike share a file; the title tells them apart. */
export const schemaOf = (role: Role): object => ({...ROLES[role].schema, $schema: undefined, title: role});
