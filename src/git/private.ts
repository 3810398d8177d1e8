import {mkdirSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {readIfPresent} from '../core/files.js';
import type {Scope} from '../core/scope.js';
import {readConfig} from './config.js';
import {type Folder, inFolder} from './folder.js';
import {git, type Place} from './git.js';
import {copiesIn, removeCopies} from './include.js';
import {layoutOf} from './layout.js';
import {stage, writeTree} from './scan.js';
import {ready} from './state.js';
import {withSubmodules} from './submodules.js';

export {copyIncluded} from './include.js';

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

// What makes files look unchanged and lets a hook commit. Remotes stay behind, because they can hold credentials.
const CARRIED = '^(core\\.(autocrlf|eol|symlinks|ignorecase|precomposeunicode|whitespace)|user\\.(name|email))$';

/**
 * Makes a git directory with a detached HEAD at `commit`, the repository's tags and no index. It borrows the
 * repository's objects, so whatever is written to it stays out of the repository. What was there before is removed.
 */
export async function makePrivateGitDir(place: Place, gitDir: string, commit: string): Promise<void> {
  const [{commonDir}, settings, tags] = await Promise.all([
    layoutOf(place),
    readConfig(place, CARRIED),
    git(place, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']),
  ]);
  const format =
    commit.length === 64
      ? [
          ['core.repositoryformatversion', '1'],
          ['extensions.objectformat', 'sha256'],
        ]
      : [['core.repositoryformatversion', '0']];
  const config = [...format, ['core.bare', 'false'], ...settings].map(
    ([name = '', value = '']) => `[${name.replace('.', ']\n\t')} = ${quoted(value)}\n`,
  );
  const objects = join(commonDir, 'objects');
  const files = {
    config: config.join(''),
    // Other git libraries do not read a quoted path, so only one that needs it is quoted.
    'objects/info/alternates': `${objects.includes('\n') ? quoted(objects) : objects}\n`,
    'packed-refs': tags && `${tags}\n`,
    shallow: readIfPresent(join(commonDir, 'shallow')),
    'info/exclude': readIfPresent(join(commonDir, 'info', 'exclude')),
    HEAD: `${commit}\n`,
  };
  rmSync(gitDir, {recursive: true, force: true});
  for (const name of ['refs/heads', 'refs/tags', 'objects/pack', 'hooks'])
    mkdirSync(join(gitDir, name), {recursive: true});
  for (const [name, text] of Object.entries(files)) if (text) writeFileSync(ready(join(gitDir, name)), text);
}

/**
 * Makes the tracked files of the folder those of `tree`, whatever was done to them, and writes only those that differ.
 * Untracked files stay, but for the copies of `copyIncluded`, which is to be called again afterwards.
 */
export async function checkoutTree(scope: Scope, folder: Folder, tree: string): Promise<void> {
  removeCopies(scope, folder.dir);
  await withSubmodules(scope, folder, tree, () =>
    inFolder(scope, folder, git => git(['read-tree', '--reset', '-u', tree])),
  );
}

/** The folder's files as a tree. No ref keeps it, so `git gc` removes it after some weeks. */
export const snapshotDir = (scope: Scope, folder: Folder, {trackedOnly = false} = {}): Promise<string> =>
  inFolder(scope, folder, async git => {
    await stage(git, folder, {trackedOnly, keptOut: copiesIn(scope, folder.dir)});
    return writeTree(git);
  });
