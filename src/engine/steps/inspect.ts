import {addJournal} from '../../context/journal/in-commit.js';
import {watchRun} from '../../context/lessons/cache.js';
import type {Base, Change, Finding, RunEvent} from '../../core/generated/types.js';
import {hashOf} from '../../core/hash.js';
import type {Scope} from '../../core/scope.js';
import {describeChange} from '../../gates/change.js';
import {scanChange} from '../../gates/scan.js';
import {previewBase} from '../../git/base.js';
import {branchTip, treeOf} from '../../git/commit.js';
import {isAncestor} from '../../git/merge.js';
import {snapshot} from '../../git/snapshot.js';
import type {RunState} from '../../runs/state.js';
import {prepared, type StepContext} from '../step-context.js';
import {baseUnder} from './merging.js';

/** Commits that a person added, on the task's branch or in its workspace, are kept. */
async function newCommits(scope: Scope, run: RunState, tip: string | null, workspaceHead: string): Promise<RunEvent[]> {
  const {base, head} = prepared(run);
  const history = {type: 'history.changed', base, head, tip, merging: run.merging, why: 'person'} as const;
  if (tip !== null && tip !== run.tip) {
    const [from, to, under] = await Promise.all([
      treeOf(scope, run.tip ?? head),
      treeOf(scope, tip),
      previewBase(scope, {branch: base.branch}).then(
        latest => baseUnder(scope, base, latest.commit, tip),
        () => base,
      ),
    ]);
    const moved = {...history, base: under, head: tip};
    // An in-place run shares the person's files, so they already hold the commit.
    return run.task.inPlace ? [moved] : [moved, {type: 'tree.moving', from, to, why: 'merge'}];
  }
  if (tip !== run.tip) return [history];
  return workspaceHead !== head && (await isAncestor(scope, head, workspaceHead))
    ? [{...history, head: workspaceHead}]
    : [];
}

const nestedRepository = (path: string): Finding => ({
  id: hashOf('nested', path),
  kind: 'content',
  rule: 'nested-repository',
  severity: 'medium',
  path,
  line: null,
  message: 'Files inside this embedded repository are not part of the commit, and were not checked.',
});

/** The issue journal is part of the change, but must not be what makes it large. `work` is the tree without it. */
async function describe(scope: Scope, base: Base, tree: string, work: string): Promise<Change> {
  const change = await describeChange(scope, base, tree);
  if (work === tree || !change.large || change.risk === 'high') return change;
  const {large, risk, riskReasons} = await describeChange(scope, base, work);
  return {...change, large, risk, riskReasons};
}

/** Reads the workspace into a tree, and describes and scans the real diff when the tree is new. */
export async function inspect({run, scope}: StepContext): Promise<void> {
  const {workspace, base} = prepared(run.state);
  const {task, tip: lastTip, isCommitting} = run.state;
  const [{tree: found, nested, head}, tip] = await Promise.all([
    snapshot(scope, workspace),
    lastTip === null && !isCommitting ? undefined : branchTip(scope, task.branch),
    // Every repair and every request for approval comes after a look at the tree.
    watchRun(scope.home, run.state.id),
  ]);
  const events = await newCommits(scope, run.state, tip ?? null, head);
  if (events.length > 0) return run.record(...events);
  const hasJournal = scope.project.issue_journal && !task.parent && found !== base.tree;
  const {tree, work} = hasJournal
    ? await addJournal(scope, run.state, {workspace, base, tree: found})
    : {tree: found, work: found};
  const known = run.state.findings.filter(({rule}) => rule === 'nested-repository');
  const isDescribed = run.state.change !== null || tree === base.tree;
  if (tree === run.state.tree && isDescribed && known.length === nested.length)
    return run.record({type: 'tree.unchanged'});
  const [change, findings] = await Promise.all([describe(scope, base, tree, work), scanChange(scope, base, tree)]);
  run.record({type: 'tree.inspected', change, findings: [...findings, ...nested.map(nestedRepository)]});
}
