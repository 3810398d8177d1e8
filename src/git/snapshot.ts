import {existsSync, lstatSync, rmSync} from 'node:fs';
import {basename} from 'node:path';
import {HarnessError} from '../core/errors.js';
import {ifPresent, readIfPresent, writeAtomic} from '../core/files.js';
import type {Workspace} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {assertNothingInTheWay, finishApplying} from './apply.js';
import {type FolderGit, inFolder} from './folder.js';
import {inPlaceHead, usersOwn} from './in-place.js';
import {copiesIn} from './include.js';
import {headOf, isRegistered, restoreGitFile} from './linked.js';
import {type Merge, mergeTrees} from './merge.js';
import {hasContent, type RawName, raw, readable, splitNames} from './names.js';
import {keepObject} from './refs.js';
import {dropFromIndex, stage, writeTree} from './scan.js';
import {inTurn} from './state.js';
import {editedSubmodules} from './submodules.js';

export type Snapshot = {readonly tree: string; readonly nested: string[]; readonly head: string};

/** The folder is there, and is not just what is left after everything in it was deleted. */
export const isPresent = ({dir}: Workspace): boolean =>
  ifPresent(() => lstatSync(dir))?.isDirectory() === true && (existsSync(`${dir}/.git`) || hasContent(dir));

async function headOrThrow(scope: Scope, workspace: Workspace): Promise<string> {
  if (!isPresent(workspace) || !isRegistered(workspace)) {
    throw new HarnessError({
      code: 'worktree-missing',
      message: `Worktree missing: ${workspace.dir} was deleted, or removed from the repository.`,
      next: 'Retry the run to make it again, with the work that was last saved.',
    });
  }
  if (workspace.inPlace) return inPlaceHead(scope, workspace);
  restoreGitFile(workspace);
  const head = await headOf(scope, workspace);
  if (head) return head;
  throw new HarnessError({
    code: 'worktree-unborn',
    message: `${workspace.dir} is on a branch that has no commit.`,
    next: 'Make a commit there, or check one out, then retry.',
  });
}

/** A file that an earlier snapshot took in leaves again once it is ignored, as it would had nobody added it. */
async function dropNewlyIgnored(git: FolderGit, head: string): Promise<void> {
  const [ignored, added] = await Promise.all([
    git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']),
    git(['diff-index', '-z', '--cached', '--name-only', '--diff-filter=A', head, '--']),
  ]);
  const isNew = new Set(splitNames(added.stdout));
  const names = splitNames(ignored.stdout).filter(name => isNew.has(name));
  if (names.length > 0) await dropFromIndex(git, names);
}

/** `snapshot` for a caller that holds the workspace's turn. Without `keep` it writes no ref. */
export async function takeSnapshot(scope: Scope, workspace: Workspace, {keep}: {keep: boolean}): Promise<Snapshot> {
  const head = await headOrThrow(scope, workspace);
  await finishApplying(scope, workspace);
  // Holds the tree of the index for as long as the index is unchanged, and only once a ref keeps that tree.
  const note = `${workspace.index}.tree`;
  const onChange = (git: FolderGit) => async (names: readonly RawName[]) => {
    rmSync(note, {force: true});
    if (names.some(name => basename(name) === '.gitignore')) await dropNewlyIgnored(git, head);
  };
  const keptOut = [...workspace.included.map(raw), ...copiesIn(scope, workspace.dir), ...usersOwn(workspace)];
  const {tree, nested} = await inFolder(scope, workspace, async git => {
    if (!existsSync(workspace.index)) await git(['read-tree', head]).then(() => rmSync(note, {force: true}));
    const nested = await stage(git, workspace, {keptOut, onChange: onChange(git)});
    return {nested, tree: readIfPresent(note) || (await writeTree(git))};
  });
  if (keep && !existsSync(note)) {
    await keepObject(scope, tree);
    writeAtomic(note, tree);
  }
  const edited = await editedSubmodules(scope, workspace);
  return {tree, head, nested: [...new Set([...nested.map(readable), ...edited])].sort()};
}

/** All files of the workspace as one tree, which a ref keeps. One process, when nothing has changed. */
export const snapshot = (scope: Scope, workspace: Workspace): Promise<Snapshot> =>
  inTurn(scope, 'workspace', workspace.index, () => takeSnapshot(scope, workspace, {keep: true}));

/** Takes the files from one tree to the other. Edits made since `from` are merged in, with markers where they clash. */
export const applyChange = (scope: Scope, workspace: Workspace, from: string, to: string): Promise<Merge> =>
  inTurn(scope, 'workspace', workspace.index, async () => {
    const now = await takeSnapshot(scope, workspace, {keep: true});
    // Merging a second time would put markers around the markers.
    const note = `${workspace.index}.applied`;
    const [done, ...conflicts] = readIfPresent(note)?.split('\0') ?? [];
    if (done === `${from} ${to} ${now.tree}`) return {tree: now.tree, conflicts};
    const merge = await mergeTrees(scope, {base: from, ours: now.tree, theirs: to});
    if (merge.tree === now.tree) return merge;
    await Promise.all([assertNothingInTheWay(scope, workspace, now, merge.tree), keepObject(scope, merge.tree)]);
    writeAtomic(note, [`${from} ${to} ${merge.tree}`, ...merge.conflicts].join('\0'));
    writeAtomic(`${workspace.index}.applying`, [now.tree, merge.tree, ...now.nested].join('\0'));
    await finishApplying(scope, workspace);
    return merge;
  });
