import {statSync} from 'node:fs';
import {basename, resolve} from 'node:path';
import {badInput} from '../core/errors.js';
import {ifPresent} from '../core/files.js';
import {hashOf} from '../core/hash.js';
import {slugOf} from './branch-name.js';
import {git, gitWords, textOf, tryGit} from './git.js';
import {layoutOf} from './layout.js';
import {type Remote, remoteOf} from './remote.js';

export type Repo = {readonly root: string; readonly commonDir: string; readonly remote: Remote | null};

/** The checkout that holds `dir`. */
export async function findRepo(dir: string, env: NodeJS.ProcessEnv): Promise<Repo> {
  const start = {repo: resolve(dir), env};
  const next = 'Run this inside a git checkout, or name one with --repo.';
  if (!ifPresent(() => statSync(start.repo))?.isDirectory()) {
    throw badInput('not-a-repository', `${start.repo} is not a folder.`, next);
  }
  const top = await tryGit(start, ['rev-parse', '--show-toplevel']);
  if (top.code !== 0) {
    const why = /not a git repository \(or any/.test(top.stderr) ? '.' : ` that can be worked in: ${gitWords(top)}`;
    throw badInput('not-a-repository', `${start.repo} is not a git repository${why}`, next);
  }
  const place = {repo: textOf(top.stdout), env};
  const [{commonDir}, remote, commit] = await Promise.all([
    layoutOf(place),
    remoteOf(place),
    git(place, ['rev-list', '--max-count=1', '--ignore-missing', 'HEAD', '--branches', '--']),
  ]);
  if (!commit) {
    const message = `${place.repo} has no commit to start from: make a first commit.`;
    throw badInput('no-commits', message, 'Run `git add -A && git commit -m "Start"`, then try again.');
  }
  return {root: place.repo, commonDir, remote};
}

/** A stable name that is safe for a folder, such as `shop-1a2b3c4d`. */
export const repoKey = (root: string): string => `${slugOf(basename(root), 30) || 'repo'}-${hashOf(root).slice(0, 8)}`;
