import {existsSync} from 'node:fs';
import {shortHash} from '../../core/text.js';
import {git, gitAnswer} from '../../git/git.js';
import {momentsOf} from './audited.js';
import type {OfRun} from './rule.js';

const gone = (repo: string): string[] => [`Its repository, ${repo}, is gone.`];

export const hasCheckedCommit: OfRun = async (run, {env}) => {
  const {repo} = run.state.task;
  const last = momentsOf(run, 'run.completed').at(-1);
  if (!last) return [];
  if (!existsSync(repo)) return gone(repo);
  const [commit, checked] = [last.event.commit ?? '', last.state.tree ?? ''];
  const tree = await gitAnswer({repo, env}, [
    'rev-parse',
    '--quiet',
    '--verify',
    '--end-of-options',
    `${commit}^{tree}`,
  ]);
  if (tree === undefined) return [`Its commit ${shortHash(commit)} is not in the repository.`];
  return [tree !== checked && `Its commit holds tree ${shortHash(tree)}, and the gates saw ${shortHash(checked)}.`];
};

/**
 * A base branch moves when people land work on it, so where it stands now shows nothing.
 * Its reflog shows whether it held this run's work before the run had finished with it.
 */
export const leftBaseAlone: OfRun = async (run, {env}) => {
  const {base, task} = run.state;
  if (!base) return [];
  if (task.branch === base.branch) return [`It worked on ${base.branch} itself.`];
  if (!existsSync(task.repo)) return gone(task.repo);
  const refs = [`refs/heads/${base.branch}`, `--glob=refs/remotes/*/${base.branch}`];
  const format = ['--no-show-signature', '--date=unix', '--format=%T %gd'];
  const log = await git({repo: task.repo, env}, [
    'log',
    '--walk-reflogs',
    '--ignore-missing',
    ...format,
    ...refs,
    '--',
  ]);
  const bases = new Set(run.moments.map(({state}) => state.base?.tree));
  const trees = new Set(momentsOf(run, 'tree.inspected').map(({event}) => event.change.tree));
  // A reflog counts whole seconds.
  const from = Math.floor(run.state.createdAt / 1000);
  const to = Math.floor((momentsOf(run, 'run.completed')[0]?.at ?? run.state.since) / 1000);
  return [...log.matchAll(/^(\w+) (.+)@\{(\d+)\}$/gm)].map(
    ([, tree = '', ref, at]) =>
      trees.has(tree) &&
      !bases.has(tree) &&
      Number(at) >= from &&
      Number(at) < to &&
      `${ref} was moved to its tree ${shortHash(tree)} while it was at work.`,
  );
};
