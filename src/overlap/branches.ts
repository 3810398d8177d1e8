import {badInput} from '../core/errors.js';
import {oneLine, some} from '../core/text.js';
import {git, type Place} from '../git/git.js';
import {inBatches} from './batch.js';
import {isObjectId} from './history.js';
import type {Subject} from './subject.js';

/** Names go in on stdin, where none can be taken for an option. A branch wins over a tag of its name. */
async function commitsNamed(place: Place, names: readonly string[]): Promise<(string | undefined)[]> {
  const asked = names.map(name => (/[\0\r\n]/.test(name) ? '\n\n' : `refs/heads/${name}^{commit}\n${name}^{commit}\n`));
  const found = (await git(place, ['cat-file', '--batch-check=%(objectname)'], {input: asked.join('')})).split('\n');
  return names.map((_, index) => found.slice(2 * index, 2 * index + 2).find(isObjectId));
}

/** Subjects for branches, or any other names of commits. A branch is as old as its last commit. */
export async function subjectsOfBranches(place: Place, names: readonly string[]): Promise<Subject[]> {
  const ids = [...new Set(names)];
  if (ids.length === 0) return [];
  const commits = await inBatches(ids, batch => commitsNamed(place, batch));
  const unknown = ids.filter((_, index) => typeof commits[index] !== 'string').map(id => `"${oneLine(id)}"`);
  if (unknown.length > 0) {
    const next =
      'Check the name with `git branch --all`. A branch that is only on the remote is named like origin/NAME.';
    throw badInput('unknown-branch', `No branch named ${some(unknown)} in ${place.repo}.`, next);
  }
  const args = ['rev-list', '--no-walk', '--timestamp', '--stdin'];
  const dated = (await git(place, args, {input: `${commits.join('\n')}\n`})).split('\n').map(line => line.split(' '));
  const times = new Map(dated.map(([seconds, commit]) => [commit, Number(seconds) * 1000]));
  return ids.map((id, index) => ({
    id,
    createdAt: times.get(commits[index] as string) as number,
    commit: commits[index] as string,
  }));
}
