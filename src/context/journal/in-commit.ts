import {rmSync} from 'node:fs';
import {join} from 'node:path';
import type {Base, FileChange, Workspace} from '../../core/generated/types.js';
import {runDir} from '../../core/home.js';
import type {Scope} from '../../core/scope.js';
import {diffFiles, readFileAt} from '../../git/diff.js';
import {git, tryGit} from '../../git/git.js';
import {objectsOnly} from '../../git/layout.js';
import {applyChange} from '../../git/snapshot.js';
import {ready, stateDir} from '../../git/state.js';
import {readJournal} from '../../runs/journal.js';
import {traceOf} from '../../runs/run-files.js';
import type {RunState} from '../../runs/state.js';
import {originOf} from '../origin.js';
import {JOURNAL_FOLDER, journalName, journalOf} from './journal.js';

type Work = {readonly workspace: Workspace; readonly base: Base; readonly tree: string};

/** A file that was there before the run is somebody else's. */
async function pathFor(scope: Scope, run: RunState): Promise<string> {
  const path = `${JOURNAL_FOLDER}/${journalName(run)}.md`;
  const isTaken = (await readFileAt(scope, originOf(scope.home, run).base.tree, path)) !== undefined;
  return isTaken ? path.replace(/\.md$/, `-${run.id}.md`) : path;
}

/**
 * The tree with this text at the path, or with no file there. It is made of objects alone, since a folder of the
 * workspace may be a link to anywhere. Where a file stands in the way of the path, the tree stays as it is.
 */
async function treeWith(scope: Scope, tree: string, path: string, text: string | undefined): Promise<string> {
  const index = ready(join(stateDir(scope), 'journal-index'));
  for (const suffix of ['', '.lock']) rmSync(index + suffix, {force: true});
  const {cwd, env} = await objectsOnly(scope);
  const options = {cwd, env: {...env, GIT_INDEX_FILE: index}};
  const [blob] = await Promise.all([
    text === undefined ? undefined : git(scope, ['hash-object', '-w', '--stdin'], {...options, input: text}),
    git(scope, ['read-tree', tree], options),
  ]);
  const edit = blob ? ['--add', '--cacheinfo', `100644,${blob},${path}`] : ['--force-remove', '--', path];
  const {code} = await tryGit(scope, ['update-index', ...edit], options);
  if (code === 0) return git(scope, ['write-tree'], options);
  scope.report(`The issue journal is left out: ${path} cannot be made in this tree.`);
  return tree;
}

/** A hook, a sync and a person also change the tree, and the journal must not move in answer to them. */
function hasWriterReported({home}: Scope, {id}: RunState): boolean {
  const types = readJournal(traceOf(runDir(home, id))).entries.map(({event}) => event.type);
  return (
    types.findLast(type => ['work.reported', 'tree.inspected', 'tree.unchanged'].includes(type)) === 'work.reported'
  );
}

/**
 * Writes the issue journal when a writer has just changed something else, so that the gates check it with the rest.
 * Gives the workspace's tree, and that tree without the journal.
 */
export async function addJournal(
  scope: Scope,
  run: RunState,
  {workspace, base, tree}: Work,
): Promise<{tree: string; work: string}> {
  const path = await pathFor(scope, run);
  const work = await treeWith(scope, tree, path, await readFileAt(scope, base.tree, path));
  const othersSince = async (from: string): Promise<FileChange[]> =>
    (await diffFiles(scope, from, tree)).filter(file => file.path !== path || file.from !== undefined);

  let wanted = tree;
  if (work === base.tree) wanted = work;
  else if (hasWriterReported(scope, run) && (await othersSince(run.tree as string)).length > 0) {
    wanted = await treeWith(scope, tree, path, scope.mask(journalOf(run, await othersSince(base.tree))));
  }
  return {tree: wanted === tree ? tree : (await applyChange(scope, workspace, tree, wanted)).tree, work};
}
