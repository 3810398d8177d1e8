import {inertMarkdown, inertMessage} from '../../core/inert.js';
import type {Mask} from '../../core/mask.js';
import {shortId, titleOf} from '../../core/text.js';
import type {Proposal} from '../../github/pulls.js';
import {withReport} from '../../github/report-section.js';
import type {Feedback, RunState} from '../../runs/state.js';
import {reportOf} from '../report.js';
import {doubtsOf} from '../router/publication.js';
import {prepared} from '../step-context.js';

// GitHub takes 256.
const TITLE_CHARS = 200;

/** What the pull request says of the run's present commit. */
export function accountOf(run: RunState, mask: Mask): string {
  const doubts = doubtsOf(run);
  const account = [...(doubts.length > 0 ? [`A draft, because ${doubts.join(', and ')}.\n`] : []), reportOf(run)];
  // Our own line comes first, where no code fence that was left open can swallow it.
  const lead = `Written by coding agents in harness run \`${shortId(run.id)}\`. The gates below judged commit ${prepared(run).head}.`;
  return `${lead}\n\n${inertMarkdown(mask(account.join('\n')))}`;
}

export function proposalOf(run: RunState, mask: Mask): Proposal {
  const {task} = run;
  // A squash merge makes the title a commit's subject.
  const title = [...inertMessage(mask(titleOf(task.goal)))];
  return {
    branch: task.branch,
    base: prepared(run).base.branch,
    title: title.slice(0, TITLE_CHARS).join('') + (title.length > TITLE_CHARS ? '…' : ''),
    body: withReport(task.issue ? `Closes #${task.issue.number}` : '', accountOf(run, mask)),
    draft: doubtsOf(run).length > 0,
  };
}

export function replyOf({tree, commit}: RunState, {tree: remarkedOn, answer}: Feedback, mask: Mask): string {
  const outcome = tree === remarkedOn ? 'No change was made.' : `Changed in ${commit}.`;
  return `${outcome} The coding agent says:\n\n${inertMarkdown(mask(answer ?? ''))}`;
}
