import {HarnessError} from '../../core/errors.js';
import {setUpWorkspace} from '../../gates/setup.js';
import {treeOf} from '../../git/commit.js';
import {applyChange, snapshot} from '../../git/snapshot.js';
import {alignHead, createWorkspace} from '../../git/workspace.js';
import {deferral, pauseInForce} from '../admission.js';
import {prepared, type StepContext} from '../step-context.js';
import {startingPoint} from './starting-point.js';

/** Makes the workspace, or makes it again with the run's last content after it was reclaimed or deleted. */
export async function prepare(context: StepContext): Promise<void> {
  const {run, scope} = context;
  const isNew = run.state.base === null;
  if (isNew) {
    // A long queue should not turn into as many idle worktrees while the provider is paused.
    const pause = await pauseInForce(context);
    if (pause) return run.record(deferral(pause));
    run.record(await startingPoint(scope, run.state));
  }
  const {task, saved, moving} = run.state;
  const head = run.state.head as string;
  const workspace = await createWorkspace(scope, head, {inPlace: task.inPlace, branch: task.branch});
  if (isNew) return run.record({type: 'workspace.ready', workspace});
  const to = moving?.to ?? saved?.tree ?? (run.state.tree as string);
  run.record(
    {type: 'workspace.ready', workspace},
    {type: 'tree.moving', from: await treeOf(scope, head), to, why: 'restore'},
  );
}

export async function moveTree({run, scope}: StepContext): Promise<void> {
  const {workspace, head} = prepared(run.state);
  const {from, to} = run.state.moving as {from: string; to: string};
  if (from !== to) await applyChange(scope, workspace, from, to);
  await alignHead(scope, workspace, head);
  run.record({type: 'tree.moved'});
}

export async function setUp({run, scope, tell}: StepContext): Promise<void> {
  const {workspace, tree, head, base} = prepared(run.state);
  const lastKey = run.state.setUp?.key ?? null;
  let key: string | null = null;
  try {
    key = await setUpWorkspace(scope, workspace, {tree, head}, lastKey);
  } catch (error) {
    // The agent's own change may have broken set-up, and then the agent is the one to put it right.
    if (tree === base.tree || !(error instanceof HarnessError) || error.code !== 'setup-failed') throw error;
    tell.line({
      level: 'warn',
      source: 'harness',
      text: 'Set-up failed on the changed tree',
      detail: scope.mask(error.message),
    });
  }
  // What set-up leaves in plain sight, such as a rewritten lock file, is not the agent's change.
  if ((key !== lastKey || scope.project.teardown) && !workspace.inPlace) {
    const after = await snapshot(scope, workspace);
    if (after.tree !== tree) await applyChange(scope, workspace, after.tree, tree);
  }
  run.record({type: 'workspace.set_up', key});
}
