import type {Base, Finding, Risk} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import type {Scope} from '../../core/scope.js';
import {oneLine, shortHash, some} from '../../core/text.js';
import {describeChange} from '../../gates/change.js';
import {secretSearch} from '../../gates/inspect/secrets/search.js';
import {scanChange} from '../../gates/scan.js';
import {treeOf} from '../../git/commit.js';
import {git} from '../../git/git.js';
import {mergeBase} from '../../git/merge.js';
import {type Unsent, unsentCommits} from '../../git/push-range.js';
import {isRiskier, type RunState} from '../../runs/state.js';
import {isAccepted, riskOf} from '../router/facts.js';
import {atLeast, describeFinding} from '../router/reasons.js';
import {prepared} from '../step-context.js';
import {mergeInto} from '../steps/starting-point.js';
import {lfsLeak} from './lfs-secrets.js';

/** The risk of all that a push would send, or why it may not be sent. */
export type Audit = {readonly risk: Risk} | {readonly objection: string; readonly isSecret?: boolean};

/** The tree that a commit changed. What a merge adds of its own is what it holds beyond git's merge of its parents. */
async function treeBefore(scope: Scope, {parents: [first, second]}: Unsent): Promise<string> {
  if (!first) return git(scope, ['mktree'], {input: ''});
  const tree = await treeOf(scope, first);
  if (!second || !(await mergeBase(scope, first, second))) return tree;
  return (await mergeInto(scope, {commit: first, tree}, second)).tree;
}

/** A person has already judged the lesser findings of a tree that this run gated and committed. */
function leaksAmong(run: RunState, scope: Scope, findings: readonly Finding[], tree: string): Finding[] {
  const {block, ask} = scope.policy.routing.security;
  const secrets = findings.filter(({kind, rule}) => kind === 'secret' || rule === 'too-large');
  const unjudged = run.committedTrees.includes(tree) ? [] : secrets.filter(({id}) => !isAccepted(run, `finding:${id}`));
  return [...new Set([...atLeast(secrets, block), ...atLeast(unjudged, ask)])];
}

async function auditCommit(run: RunState, scope: Scope, unsent: Unsent): Promise<Audit> {
  const {commit, tree, message} = unsent;
  const name = `Commit ${shortHash(commit)}, which the push would send,`;
  const hits = await secretSearch(scope.secrets)(message, 'COMMIT_EDITMSG', false);
  if (hits.some(({severity}) => severity === 'critical')) {
    return {objection: `${name} has a secret in its message`, isSecret: true};
  }
  const gated = prepared(run);
  const before: Base = {...gated.base, commit: unsent.parents[0] ?? commit, tree: await treeBefore(scope, unsent)};
  if (before.tree === gated.base.tree && tree === gated.tree) return {risk: riskOf(run).risk};
  const [change, findings] = await Promise.all([describeChange(scope, before, tree), scanChange(scope, before, tree)]);
  const leaks = leaksAmong(run, scope, findings, tree);
  if (leaks.length > 0) {
    return {objection: `${name} fails the secret scan (${some(leaks.map(describeFinding))})`, isSecret: true};
  }
  return change.risk === 'high'
    ? {objection: `${name} is high risk (${some(change.riskReasons)})`}
    : {risk: change.risk};
}

/**
 * The gates judge one tree against its base, while a push sends history: a person's commits, those under `--base`
 * or `--after`, and a secret that was added and then removed. `there` is what the remote is known to have.
 */
export async function auditPush(run: RunState, scope: Scope, tip: string, there: readonly string[]): Promise<Audit> {
  const commits = await unsentCommits(scope, tip, there, LIMITS.pushedCommits + 1);
  if (commits.length > LIMITS.pushedCommits) {
    return {objection: `The push would send more than ${LIMITS.pushedCommits} commits, too many to scan`};
  }
  const leak = await lfsLeak(scope, tip, there);
  if (leak)
    return {objection: `The LFS file ${oneLine(leak)}, which the push would send, holds a secret`, isSecret: true};
  let worst: Audit = {risk: riskOf(run).risk};
  for (const commit of commits) {
    const audit = await auditCommit(run, scope, commit);
    if ('objection' in audit && audit.isSecret) return audit;
    if ('risk' in worst && ('objection' in audit || isRiskier(audit.risk, worst.risk))) worst = audit;
  }
  return worst;
}
