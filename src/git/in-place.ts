import {existsSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {HarnessError} from '../core/errors.js';
import type {Workspace} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {some} from '../core/text.js';
import {toMs} from '../core/time.js';
import {assertUnblocked, branchMoved, branchTip} from './branch.js';
import {inFolder} from './folder.js';
import {git, tryGit} from './git.js';
import {listIncluded} from './include.js';
import {layoutOf} from './layout.js';
import {joinNames, type RawName, readable, readNames, splitNames} from './names.js';
import {copyIndex, ready} from './state.js';
import {withSubmodules} from './submodules.js';

const PROJECT_FILE = '.agent/project.yaml';

/** What the user had that git does not track. It stays out of every tree, even when the agent edits `.gitignore`. */
export const usersOwn = ({index}: Pick<Workspace, 'index'>): RawName[] => readNames(`${index}.own`);

async function checkedOut(scope: Scope): Promise<{commit?: string; ref?: string}> {
  const exit = await tryGit(scope, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--']);
  const [commit, ref] = exit.code === 0 ? exit.stdout.toString().split('\n') : [];
  return {commit, ref};
}

/** The commit that the checkout is on. Throws when it has left the run's branch. */
export async function inPlaceHead(scope: Scope, {dir, branch}: Workspace): Promise<string> {
  const {commit, ref} = await checkedOut(scope);
  if (commit && ref === `refs/heads/${branch}`) return commit;
  throw new HarnessError({
    code: 'in-place-moved',
    message: `${dir} is no longer on ${branch}, the branch that this run works on.`,
    next: `Run \`git switch ${branch}\` there and retry, or abort the run.`,
  });
}

/** The ignored files of the checkout, and the project file. Throws when anything else is not committed. */
async function assertClean(scope: Scope, workspace: Workspace): Promise<RawName[]> {
  const args = [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '-uall',
    '--ignored=matching',
    '--ignore-submodules=none',
  ];
  const status = await inFolder(scope, workspace, git => git(args, {index: join(workspace.gitDir, 'index')}));
  const entries = splitNames(status.stdout);
  const dirty = entries.filter(entry => !entry.startsWith('!!') && entry !== `?? ${PROJECT_FILE}`);
  if (dirty.length === 0) return [PROJECT_FILE, ...entries.map(entry => entry.slice(3))];
  throw new HarnessError({
    code: 'checkout-dirty',
    message: `Cannot work in place: ${some(dirty.map(entry => readable(entry.slice(3))))} changed since the last commit.`,
    next: 'Commit or stash the changes and retry, or add the task without --in-place to leave them alone.',
  });
}

async function switchTo(scope: Scope, branch: string, commit: string): Promise<void> {
  const tip = await branchTip(scope, branch);
  if (tip && tip !== commit) throw branchMoved(branch, commit, tip);
  await assertUnblocked(scope, branch);
  const target = tip ? [branch] : ['--no-track', '--create', branch, commit];
  // Not tethered: were it ended with us, the user's checkout would be left half way between two commits.
  await git(scope, ['switch', '--quiet', '--no-overwrite-ignore', ...target], {
    timeoutMs: toMs(scope.policy.recovery.git_timeout),
  });
}

export async function enterInPlace(scope: Scope, index: string, commit: string, branch: string): Promise<Workspace> {
  const [{gitDir}, included, {ref}] = await Promise.all([layoutOf(scope), listIncluded(scope), checkedOut(scope)]);
  const workspace = {
    repo: scope.repo,
    dir: scope.repo,
    gitDir,
    index,
    inPlace: true,
    branch,
    included: included.map(readable),
  };
  const isOnBranch = ref === `refs/heads/${branch}`;
  const entered = `${index}.entered`;
  if (isOnBranch && existsSync(entered)) return workspace;
  const own = await assertClean(scope, workspace);
  if (!isOnBranch) await switchTo(scope, branch, commit);
  rmSync(`${index}.tree`, {force: true});
  writeFileSync(ready(`${index}.own`), joinNames(own));
  // The user's index knows which files a sparse checkout leaves out.
  await withSubmodules(scope, workspace, 'HEAD', async () => copyIndex(join(gitDir, 'index'), index));
  writeFileSync(entered, '');
  return workspace;
}
