import type {Landing} from '../../core/generated/types.js';
import {shellQuote} from '../../core/text.js';
import {branchTip, makeCommit, moveBranch, treeOf} from '../../git/commit.js';
import {isAncestor} from '../../git/merge.js';
import {alignHead} from '../../git/workspace.js';
import {writeArtifacts} from '../../runs/artifacts.js';
import {readHome} from '../../runs/home-journal.js';
import type {RunState} from '../../runs/state.js';
import {once} from '../once.js';
import {reportOf} from '../report.js';
import {riskOf, verdictOf, verdictsOf} from '../router/facts.js';
import {prepared, type StepContext} from '../step-context.js';
import {commitMessageOf} from './gates.js';

function landingOf(run: RunState, remote: string | null): Landing {
  const git = `git -C ${shellQuote(run.task.repo)}`;
  const [base, branch] = [prepared(run).base.branch, run.task.branch].map(shellQuote);
  const commands = [`${git} switch ${base}`, `${git} merge ${branch}`];
  if (remote === null) return {why: 'The repository has no remote, so there is no pull request.', commands};
  if (riskOf(run).risk === 'high')
    return {why: 'High-risk work is never pushed, so there is no pull request.', commands};
  return {why: 'harness does not push, so there is no pull request until you open one.', commands};
}

/** Commits exactly the tree that was checked, with the message that the hooks saw. */
export async function commit({store, run, scope}: StepContext): Promise<void> {
  const {workspace, head, tree} = prepared(run.state);
  const {task, merging, tip} = run.state;
  const isTheResult = async (commit: string): Promise<boolean> =>
    (await treeOf(scope, commit)) === tree && (merging === null || (await isAncestor(scope, merging, commit)));
  const sha = await once(
    run,
    `commit:${tree}`,
    async () => {
      const found = await branchTip(scope, task.branch);
      return found && (await isTheResult(found)) ? found : undefined;
    },
    async () => {
      const message = verdictOf(run.state, 'quality')?.message ?? commitMessageOf(run.state);
      const isCommitted = head !== run.state.base?.commit && (await isTheResult(head));
      const made = isCommitted
        ? head
        : await makeCommit(scope, {tree, parents: merging ? [head, merging] : [head], message});
      await moveBranch(scope, workspace, task.branch, made, tip ?? undefined);
      return made;
    },
  );
  await alignHead(scope, workspace, sha);
  const landing = landingOf(run.state, readHome(store.home).repos.get(task.repo)?.remote ?? null);
  const verdict = {
    tree,
    commit: sha,
    risk: riskOf(run.state).risk,
    gates: verdictsOf(run.state),
    approvals: run.state.approvals,
  };
  writeArtifacts(run.dir, scope.policy, 'report', {'verdict.json': verdict, 'report.md': reportOf(run.state)});
  run.record({type: 'run.completed', commit: sha, landing});
}
