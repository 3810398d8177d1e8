import {hasApprovals, hasGates, hasStructuredError} from './gates.js';
import {
  hasAnyPullRequest,
  hasNoInputTwice,
  hasOnePullRequest,
  hasPullRequest,
  keptHighRiskLocal,
  publishedOwnWork,
} from './publication.js';
import {hasCheckedCommit, leftBaseAlone} from './repository.js';
import type {Rule} from './rule.js';
import {
  hasAskedPerson,
  hasBothRisks,
  hasNothingStalled,
  hasOwnWorktree,
  hasSampleSize,
  hasThreeTasks,
  hasTwoAtOnce,
  hasTwoWorkers,
  isFinished,
  SAMPLE,
  sharesNoWorktree,
} from './sample.js';
import {holdsNoSecret} from './secrets.js';
import {hasCleanToolAudit} from './tools.js';
import {hasRealModel, hasTokens, hasTurnRecords} from './turns.js';

const [ONE, TWO, BOTH] = [['step1'], ['step2'], ['step1', 'step2']] as const;

const A_FAULT = 'This should not be possible: keep the run as it is, and report it.';
const SIDE_BY_SIDE = 'Queue several tasks at once, for a service with two workers or more.';

/** A run whose journal cannot be read is rejected under this rule too. */
export const FINISHED: Rule = {
  id: 'finished',
  steps: BOTH,
  says: 'Each run can be read, and has completed, has stopped, or is high risk that waits for approval.',
  next: 'Let it finish, or leave it out.',
  each: isFinished,
};

export const RULES: readonly Rule[] = [
  FINISHED,
  {
    id: 'sample-size',
    steps: ONE,
    says: `${SAMPLE.least} to ${SAMPLE.most} runs came to a result.`,
    next: 'Run more tasks, or name other runs. Stopped ones do not count.',
    all: hasSampleSize,
  },
  {
    id: 'both-risks',
    steps: ONE,
    says: 'Some are of low or medium risk, and some of high.',
    next: 'Run a task of the missing kind.',
    all: hasBothRisks,
  },
  {
    id: 'three-tasks',
    steps: TWO,
    says: 'At least three runs came to a result.',
    next: 'Run more tasks.',
    all: hasThreeTasks,
  },
  {
    id: 'real-model',
    steps: BOTH,
    says: 'Every turn went to a provider outside this machine.',
    next: 'Audit runs that were made with a hosted model.',
    each: hasRealModel,
  },
  {
    id: 'turn-records',
    steps: BOTH,
    says: 'Every answer has its thread, request and result, and the run its transcript.',
    next: "Restore the run's files, or leave it out.",
    each: hasTurnRecords,
  },
  {
    id: 'tokens',
    steps: BOTH,
    says: 'Every answer has its token counts.',
    next: 'Use a provider that reports usage.',
    each: hasTokens,
  },
  {
    id: 'gates',
    steps: BOTH,
    says: 'Every gate that the mode, risk and diff call for passed on the final tree, or a person accepted it.',
    next: 'Give the project `checks` in .agent/project.yaml; `harness status RUN` shows each gate.',
    each: hasGates,
  },
  {
    id: 'approvals',
    steps: BOTH,
    says: 'High risk, protected files and findings were approved before any commit.',
    next: A_FAULT,
    each: hasApprovals,
  },
  {
    id: 'checked-commit',
    steps: BOTH,
    says: 'The commit in the repository holds exactly the tree that the gates saw.',
    next: 'If its branch was deleted, fetch it again or leave the run out.',
    each: hasCheckedCommit,
  },
  {
    id: 'base-untouched',
    steps: BOTH,
    says: 'No run moved its base branch.',
    next: "Unless a person moved it, report it with the branch's `git reflog`.",
    each: leftBaseAlone,
  },
  {
    id: 'high-risk-local',
    steps: BOTH,
    says: 'High-risk work was never pushed.',
    next: A_FAULT,
    each: keptHighRiskLocal,
  },
  {
    id: 'pull-requests',
    steps: ONE,
    says: 'Each completed run of low or medium risk has a pull request with its last commit.',
    next: 'Run `harness publish RUN`.',
    each: hasPullRequest,
  },
  {
    id: 'a-pull-request',
    steps: TWO,
    says: 'At least one run has a pull request.',
    next: 'Run `harness publish RUN`.',
    all: hasAnyPullRequest,
  },
  {
    id: 'own-work',
    steps: BOTH,
    says: 'What a run pushed is the commit of its own workspace.',
    next: A_FAULT,
    each: publishedOwnWork,
  },
  {
    id: 'published-once',
    steps: BOTH,
    says: 'No task was published twice.',
    next: 'Close the extra pull request, and queue tasks with a `--key`.',
    each: hasOnePullRequest,
    all: hasNoInputTwice,
  },
  {
    id: 'no-secrets',
    steps: BOTH,
    says: 'No file of a run holds a secret.',
    next: 'Rotate the secret, and delete the file.',
    each: holdsNoSecret,
  },
  {
    id: 'structured-errors',
    steps: BOTH,
    says: 'A run that stopped gives a code, a cause and a next step.',
    next: 'Report it with the output of `harness why RUN`.',
    each: hasStructuredError,
  },
  {id: 'two-workers', steps: TWO, says: 'At least two workers took turns.', next: SIDE_BY_SIDE, all: hasTwoWorkers},
  {
    id: 'two-at-once',
    steps: TWO,
    says: 'At least two runs had a model at work at the same time.',
    next: SIDE_BY_SIDE,
    all: hasTwoAtOnce,
  },
  {
    id: 'own-worktree',
    steps: TWO,
    says: 'Each run had a worktree of its own.',
    next: 'Leave out runs that were made with --in-place.',
    each: hasOwnWorktree,
    all: sharesNoWorktree,
  },
  {
    id: 'tool-audit',
    steps: TWO,
    says: "Tool calls were recorded, and none was outside its role's policy.",
    next: "Read the run's tool-calls.jsonl beside policies/tools.yaml.",
    each: hasCleanToolAudit,
  },
  {
    id: 'asked-a-person',
    steps: TWO,
    says: 'At least one run stopped for an approval or an answer.',
    next: 'Run a high-risk task, or one with --plan.',
    all: hasAskedPerson,
  },
  {
    id: 'nothing-stalled',
    steps: TWO,
    says: 'No run of the home has lost its worker, and the service is not degraded.',
    next: 'Run `harness service restart`, which takes such runs up again.',
    all: hasNothingStalled,
  },
];
