import {existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import {ifPresent, readIfPresent} from '../core/files.js';
import type {Workspace} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {git, gitAnswer} from './git.js';
import {layoutOf} from './layout.js';
import {keepObject} from './refs.js';
import {ready} from './state.js';

type Linked = Pick<Workspace, 'dir' | 'gitDir' | 'index'>;

/**
 * Enters a detached worktree in the repository, as gitrepository-layout(5) describes it. `git worktree add` refuses a
 * folder with content, fails on another call's half-made entry, and passes on the user's sparse checkout.
 */
export async function register(scope: Scope, {dir, gitDir}: Linked, commit: string): Promise<void> {
  const {commonDir} = await layoutOf(scope);
  const draft = join(commonDir, 'harness', basename(gitDir));
  rmSync(draft, {recursive: true, force: true});
  writeFileSync(ready(join(draft, 'commondir')), '../..\n');
  writeFileSync(join(draft, 'gitdir'), `${join(dir, '.git')}\n`);
  if (existsSync(join(commonDir, 'reftable'))) {
    writeFileSync(join(draft, 'HEAD'), 'ref: refs/heads/.invalid\n');
    writeFileSync(ready(join(draft, 'reftable', 'tables.list')), '');
    await git(scope, [`--git-dir=${draft}`, 'update-ref', '--no-deref', 'HEAD', commit]);
  } else {
    writeFileSync(join(draft, 'HEAD'), `${commit}\n`);
  }
  rmSync(gitDir, {recursive: true, force: true});
  renameSync(draft, ready(gitDir));
}

export const isRegistered = ({gitDir}: Linked): boolean => existsSync(join(gitDir, 'HEAD'));

/** Where a repository goes that was put in the place of the workspace's `.git` file. */
export const displacedDir = ({index}: Linked): string => join(dirname(index), 'displaced');

/** Where the worktree lies while it is being deleted. */
export const trashOf = ({index}: Linked): string => join(dirname(index), 'trash');

/** Puts the `.git` file right, for the person who runs git in the workspace. Our own calls never read it. */
export function restoreGitFile(workspace: Linked): void {
  const path = join(workspace.dir, '.git');
  const text = `gitdir: ${workspace.gitDir}\n`;
  const entry = ifPresent(() => lstatSync(path));
  if (entry?.isFile() && entry.size === Buffer.byteLength(text) && readFileSync(path, 'utf8') === text) return;
  if (entry?.isDirectory()) renameSync(path, ready(join(displacedDir(workspace), `${Date.now()}.git`)));
  rmSync(path, {force: true});
  mkdirSync(workspace.dir, {recursive: true});
  writeFileSync(path, text, {flag: 'wx'});
}

/** Git's name for the worktree's HEAD from outside it, so that nothing else in its git directory is read. */
const headRef = ({gitDir}: Linked): string => `worktrees/${basename(gitDir)}/HEAD`;

/** Undefined when HEAD is on a branch that has no commit. */
export async function headOf(scope: Scope, workspace: Linked): Promise<string | undefined> {
  const detached = /^[0-9a-f]{40,64}$/.exec(readIfPresent(join(workspace.gitDir, 'HEAD'))?.trim() ?? '');
  return detached?.[0] ?? gitAnswer(scope, ['rev-parse', '--quiet', '--verify', headRef(workspace)]);
}

/** Detaches HEAD at the commit. Commits that only the old HEAD led to stay under a ref. */
export async function setHead(scope: Scope, workspace: Linked, commit: string): Promise<void> {
  const head = await headOf(scope, workspace);
  if (head === commit) return;
  if (head) await keepObject(scope, head);
  rmSync(join(workspace.gitDir, 'HEAD.lock'), {force: true});
  // With reftable, HEAD does not move when it is written under its name from outside.
  await git(scope, [`--git-dir=${workspace.gitDir}`, 'update-ref', '--no-deref', 'HEAD', commit]);
}
