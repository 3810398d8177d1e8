import {rmSync} from 'node:fs';
import {HarnessError} from '../core/errors.js';
import {readIfPresent, writeAtomic} from '../core/files.js';
import type {Workspace} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {some} from '../core/text.js';
import {diffFiles} from './diff.js';
import {inFolder} from './folder.js';
import {entryAt, parentsOf, raw} from './names.js';
import {withSubmodules} from './submodules.js';

/** Writes the files that differ between the two trees of the note. Until it has, the files are not to be believed. */
export async function finishApplying(scope: Scope, workspace: Workspace): Promise<void> {
  const note = `${workspace.index}.applying`;
  const [from, to, ...edited] = readIfPresent(note)?.split('\0') ?? [];
  if (!from || !to) return;
  rmSync(`${workspace.index}.tree`, {force: true});
  const write = () => inFolder(scope, workspace, git => git(['read-tree', '--reset', '-u', from, to]));
  await withSubmodules(scope, workspace, to, write, {edited});
  writeAtomic(`${workspace.index}.tree`, to);
  rmSync(note);
}

/** Git would write over what no tree holds: an embedded repository, or in the user's checkout an ignored file. */
export async function assertNothingInTheWay(
  scope: Scope,
  workspace: Workspace,
  now: {readonly tree: string; readonly nested: readonly string[]},
  tree: string,
): Promise<void> {
  if (!workspace.inPlace && now.nested.length === 0) return;
  const files = await diffFiles(scope, now.tree, tree);
  const leaving = new Set(files.flatMap(file => file.from ?? (file.status === 'deleted' ? file.path : [])));
  const isOurs = (path: string): boolean => leaving.has(path) || [...leaving].some(name => name.startsWith(`${path}/`));
  const inTheWay = files.filter(({path, status}) => {
    if (now.nested.some(name => [name, ...parentsOf(name)].includes(path) || path.startsWith(`${name}/`))) return true;
    const isNew = status === 'added' || status === 'renamed';
    return workspace.inPlace && isNew && entryAt(workspace.dir, raw(path)) && !isOurs(path);
  });
  if (inTheWay.length === 0) return;
  throw new HarnessError({
    code: 'file-in-the-way',
    message: `Writing ${some(inTheWay.map(file => file.path))} in ${workspace.dir} would destroy content that git does not track.`,
    next: 'Move that content somewhere else, then retry.',
  });
}
