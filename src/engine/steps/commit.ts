import {branchTip, makeCommit, moveBranch, treeOf} from '../../git/commit.js';
import {isAncestor} from '../../git/merge.js';
import {alignHead} from '../../git/workspace.js';
import {writeArtifacts} from '../../runs/artifacts.js';
import {once} from '../once.js';
import {clear} from '../publish/clear.js';
import {reportOf} from '../report.js';
import {riskOf, verdictOf, verdictsOf} from '../router/facts.js';
import {prepared, type StepContext} from '../step-context.js';
import {commitMessageOf} from './gates.js';

/** Commits exactly the tree that was checked, with the message that the hooks saw. */
export async function commit(context: StepContext): Promise<void> {
  const {run, scope} = context;
  const {workspace, head, tree} = prepared(run.state);
  const {task, merging, tip} = run.state;
  const isTheResult = async (commit: string): Promise<boolean> =>
    (await treeOf(scope, commit)) === tree && (merging === null || (await isAncestor(scope, merging, commit)));
  const sha = await once(
    run,
    `commit:${tree}`,
    async () => {
      const found = await branchTip(scope, task.branch);
      return found && (await isTheResult(found)) && (await isAncestor(scope, head, found)) ? found : undefined;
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
  const [cleared] = await Promise.all([clear(context), alignHead(scope, workspace, sha)]);
  const verdict = {
    tree,
    commit: sha,
    risk: riskOf(run.state).risk,
    gates: verdictsOf(run.state),
    approvals: run.state.approvals,
  };
  writeArtifacts(run.dir, scope.policy, 'report', {'verdict.json': verdict, 'report.md': reportOf(run.state)});
  run.record({
    type: 'run.completed',
    commit: sha,
    ...('why' in cleared ? {landing: cleared} : {landing: null, publishes: true}),
  });
}
