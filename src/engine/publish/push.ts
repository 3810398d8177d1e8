import {HarnessError} from '../../core/errors.js';
import type {Scope} from '../../core/scope.js';
import {toMs} from '../../core/time.js';
import {askRemote, fetchBranch, fetchedRef} from '../../git/fetch.js';
import {tryGit} from '../../git/git.js';
import {isAncestor} from '../../git/merge.js';
import {pushCommit, withToken} from '../../git/push.js';
import {readRef} from '../../git/refs.js';
import type {Remote} from '../../git/remote.js';
import {inTurn} from '../../git/state.js';
import {findPull} from '../../github/pulls.js';
import {webOf} from '../../github/site.js';
import {once} from '../once.js';
import {prepared} from '../step-context.js';
import {auditPush} from './audit.js';
import {landingOf, publishCommand, pushByHand} from './clear.js';
import {onGitHub} from './on-github.js';
import {takeIn} from './take-in.js';

/** Where a branch is on the remote now, fetched if that commit is new here. */
async function remoteTip(scope: Scope, remote: Remote, branch: string): Promise<string | undefined> {
  const found = await askRemote(scope, remote, toMs(scope.policy.recovery.git_timeout), branch);
  if (!found || (await tryGit(scope, ['cat-file', '-e', found.commit])).code === 0) return found?.commit;
  return inTurn(scope, 'fetch', remote.url, async () => {
    await fetchBranch(scope, remote, branch);
    return readRef(scope, fetchedRef(remote, branch));
  });
}

/** Pushes the gated commit, once every commit that would go with it has been looked at. */
export const push = onGitHub(async ({run, scope, location, forge, consent}) => {
  const {base, head: commit, tree} = prepared(run.state);
  const {branch} = run.state.task;
  const withhold = (why: string, commands?: string[]): void =>
    run.record({type: 'publication.ended', landing: landingOf(run.state, scope.mask(why), commands)});
  if (branch === base.branch || branch === forge.defaultBranch) return withhold(`${branch} is never pushed to`);

  const pr = await findPull(forge, branch);
  if (pr && pr.state !== 'open') return run.record({type: run.state.pr ? 'pr.changed' : 'pr.opened', pr});

  const online = withToken(scope, webOf(location.site.api).origin, await forge.github.token());
  const [baseTip, theirs] = await Promise.all([
    remoteTip(online, location.origin, base.branch),
    remoteTip(online, location.push, branch),
  ]);
  if (!baseTip) {
    throw new HarnessError({
      code: 'no-remote-base',
      message: `The remote ${location.origin.name} has no branch ${base.branch} for a pull request to go to.`,
      next: 'The gated commit is kept on its branch. Push the base branch, then retry.',
    });
  }
  if (theirs && !(await isAncestor(scope, theirs, commit))) {
    return run.record(...(await takeIn(run.state, scope, theirs, baseTip)));
  }

  const audit = await auditPush(run.state, scope, commit, theirs ? [baseTip, theirs] : [baseTip]);
  if ('objection' in audit) {
    const commands = audit.isSecret ? [] : [pushByHand(run.state, location), publishCommand(run.state)];
    return withhold(audit.objection, commands);
  }
  await once(
    run,
    `push:${commit}`,
    async () => theirs === commit || undefined,
    () => pushCommit(online, location.push, commit, branch).then(() => true),
  );
  run.record({type: 'branch.pushed', push: {commit, tree, remote: location.push.url, risk: audit.risk, consent}});
});
