import type {PlannerResult, RiskResult, VerifierResult, WriterResult} from '../core/generated/types.js';

// Final answers for the scripted model, one for each kind of role.

export const wrote = (summary = 'Done.', more: Partial<WriterResult> = {}): {json: WriterResult} => ({
  json: {status: 'done', summary, commit_message: '', risk: 'low', question: null, options: [], children: [], ...more},
});

export const judged = (
  verdict: VerifierResult['verdict'] = 'works',
  ...blockers: string[]
): {json: VerifierResult} => ({
  json: {
    verdict,
    summary: blockers[0] ?? 'The change does what the task asks.',
    expected: [],
    observed: [],
    evidence: [],
    blockers,
  },
});

export const planned = (summary = 'Make the change.', ...steps: string[]): {json: PlannerResult} => ({
  json: {summary, steps, files: [], done_when: [], stack: []},
});

export const assessed = (risk: RiskResult['risk'] = 'low', ...reasons: string[]): {json: RiskResult} => ({
  json: {risk, reasons},
});

/** What a role says when its script has nothing for it. */
export function agreeable(role: string): {json: unknown} {
  if (role === 'planner') return planned();
  if (role === 'risk-classifier') return assessed();
  return ['implementer', 'test-generator', 'ci-repair'].includes(role) ? wrote('Nothing more is needed.') : judged();
}
