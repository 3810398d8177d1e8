import {findPull, openPull} from '../../github/pulls.js';
import {isSettled, readDiscussion, reply} from '../../github/reviews.js';
import {once} from '../once.js';
import {onGitHub} from './on-github.js';
import {proposalOf, replyOf} from './texts.js';

/** Gives the pushed branch its one pull request, and each remark that was acted on its one reply. */
export const propose = onGitHub(async ({run, scope, forge}) => {
  const {branch} = run.state.task;
  const pr =
    run.state.pr ??
    (await once(
      run,
      `pr:${branch}`,
      () => findPull(forge, branch),
      () => openPull(forge, proposalOf(run.state, scope.mask)),
    ));
  if (!run.state.pr) run.record({type: 'pr.opened', pr});
  if (pr.state !== 'open') return;

  const owed = run.state.feedback.filter(({answer}) => answer !== null);
  if (owed.length > 0) {
    const discussion = await readDiscussion(forge.github, pr);
    for (const feedback of owed) {
      await once(
        run,
        `reply:${feedback.id}`,
        async () => isSettled(discussion, feedback) || undefined,
        () => reply(forge.github, discussion, feedback, replyOf(run.state, feedback, scope.mask)).then(() => true),
      );
      run.record({type: 'remark.answered', id: feedback.id});
    }
  }
  run.record({type: 'publication.ended', landing: null});
});
