import {findPull, openPull} from '../../github/pulls.js';
import {isSettled, readDiscussion, reply} from '../../github/reviews.js';
import {once} from '../once.js';
import {onGitHub} from './on-github.js';
import {refresh} from './refresh.js';
import {proposalOf, replyOf} from './texts.js';

/** Gives the pushed branch its one pull request, up to date, and each remark that was acted on its one reply. */
export const propose = onGitHub(async publishing => {
  const {run, scope, forge} = publishing;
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

  const discussion = await readDiscussion(forge.github, pr);
  if (discussion.state === 'open') await refresh(publishing, discussion);
  for (const feedback of run.state.feedback.filter(({answer}) => answer !== null)) {
    await once(
      run,
      `reply:${feedback.id}`,
      async () => isSettled(discussion, feedback) || undefined,
      () => reply(forge.github, discussion, feedback, replyOf(run.state, feedback, scope.mask)).then(() => true),
    );
    run.record({type: 'remark.answered', id: feedback.id});
  }
  run.record({type: 'publication.ended', landing: null});
});
