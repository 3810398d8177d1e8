import {HarnessError} from '../core/errors.js';
import type {Scope} from '../core/scope.js';
import {toMs} from '../core/time.js';
import type {Exit} from '../sandbox/spawn.js';
import {gitWords, type Place, tryGit} from './git.js';
import {writingRef} from './refs.js';
import type {Remote} from './remote.js';

/** Where we keep a remote branch. It is one path segment, so `release` and a later `release/1` never clash. */
export const fetchedRef = (remote: Remote, branch: string): string =>
  `refs/harness/remotes/${remote.name}/${branch.replaceAll('%', '%25').replaceAll('/', '%2F')}`;

// Trying again cannot mend these. Anything else is taken for trouble on the way.
const LASTING =
  /does not appear to be a git repo|not a git repository|repository.* not found|does not exist|permission denied|access denied|authentication failed|could not read (username|password)|host key verification failed|returned error: 40[134]|couldn't find remote ref|dubious ownership|transport '.*' not allowed|unable to find remote helper|certificate (problem|verification)/i;

export function fetchFailed(remote: Remote, cause: string, lasting = LASTING.test(cause)): HarnessError {
  return new HarnessError({
    code: 'fetch-failed',
    class: lasting ? 'unrecoverable' : 'transient',
    message: `Cannot fetch from ${remote.name} (${remote.url}): ${cause}`,
    next: `Check that \`git fetch ${remote.name}\` works without a prompt and that the base branch is there, then retry. Or start from a local commit with --base.`,
  });
}

function assertReached(remote: Remote, exit: Exit): void {
  if (exit.code !== 0) throw fetchFailed(remote, gitWords(exit));
}

export type RemoteBranch = {readonly branch: string; readonly commit: string};

/** A branch of the remote, by default the one that its HEAD names. Undefined when the remote has no such branch. */
export async function askRemote(
  place: Place,
  remote: Remote,
  timeoutMs: number,
  branch?: string,
): Promise<RemoteBranch | undefined> {
  const ref = branch ? `refs/heads/${branch}` : 'HEAD';
  // `--heads` spares the server listing its pull request refs.
  const args = ['ls-remote', branch ? '--heads' : '--symref', '--', remote.name, ref];
  const exit = await tryGit(place, args, {tethered: true, timeoutMs});
  assertReached(remote, exit);
  const values = exit.stdout
    .toString()
    .split('\n')
    .filter(line => line.endsWith(`\t${ref}`))
    .map(line => line.slice(0, line.indexOf('\t')));
  const name = branch ?? values.find(value => value.startsWith('ref: refs/heads/'))?.slice('ref: refs/heads/'.length);
  const commit = values.find(value => /^[0-9a-f]+$/.test(value));
  return name && commit ? {branch: name, commit} : undefined;
}

/** Fetches one branch into a ref of ours, and writes nothing else: no FETCH_HEAD, tag or remote-tracking ref. */
export async function fetchBranch(scope: Scope, remote: Remote, branch: string): Promise<void> {
  const ref = fetchedRef(remote, branch);
  const args = [
    ...['-c', 'fetch.writeCommitGraph=false', 'fetch', '--quiet', '--no-tags', '--no-prune', '--refmap='],
    ...['--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-maintenance'],
    ...['--', remote.name, `+refs/heads/${branch}:${ref}`],
  ];
  const timeoutMs = toMs(scope.policy.recovery.git_timeout);
  assertReached(remote, await writingRef(scope, ref, args, {tethered: true, timeoutMs}));
}
