import {git, type Place} from './git.js';

export type Unsent = {
  readonly commit: string;
  readonly tree: string;
  readonly parents: string[];
  readonly message: string;
};

/** The commits that pushing `tip` would send to a remote that has `there`, newest first. */
export async function unsentCommits(
  place: Place,
  tip: string,
  there: readonly string[],
  most: number,
): Promise<Unsent[]> {
  const args = [
    // A push sends the real commits, whatever replaces them here.
    ...['--no-replace-objects', 'rev-list', '--no-commit-header', '--format=%x00%H %T %P%n%B', `--max-count=${most}`],
    ...[tip, ...there.map(commit => `^${commit}`), '--'],
  ];
  return (await git(place, args))
    .split('\0')
    .slice(1)
    .map(entry => {
      const end = entry.search(/\n|$/);
      const [commit, tree, ...parents] = entry.slice(0, end).trim().split(' ') as [string, string, ...string[]];
      return {commit, tree, parents, message: entry.slice(end + 1)};
    });
}
