import {inertMarkdown, inertMessage} from '../../core/inert.js';
import type {Mask} from '../../core/mask.js';
import {head, shortId, titleOf} from '../../core/text.js';
import type {Proposal} from '../../github/pulls.js';
import type {Feedback, RunState} from '../../runs/state.js';
import {reportOf} from '../report.js';
import {doubtsOf} from '../router/publication.js';
import {prepared} from '../step-context.js';

// GitHub takes 256 characters of title and 65,536 of body.
const TITLE_CHARS = 200;
const BODY_CHARS = 60_000;

export function proposalOf(run: RunState, mask: Mask): Proposal {
  const {task, id} = run;
  const {base, head: commit} = prepared(run);
  const doubts = doubtsOf(run);
  // A squash merge makes the title a commit's subject.
  const title = [...inertMessage(mask(titleOf(task.goal)))];
  const account = [...(doubts.length > 0 ? [`A draft, because ${doubts.join(', and ')}.\n`] : []), reportOf(run)];
  return {
    branch: task.branch,
    base: base.branch,
    title: title.slice(0, TITLE_CHARS).join('') + (title.length > TITLE_CHARS ? '…' : ''),
    // Our own lines come first, where no code fence that was left open can swallow them.
    body: [
      ...(task.issue ? [`Closes #${task.issue.number}`] : []),
      `Written by coding agents in harness run \`${shortId(id)}\`. The gates below judged commit ${commit}.`,
      head(inertMarkdown(mask(account.join('\n'))), BODY_CHARS),
    ].join('\n\n'),
    draft: doubts.length > 0,
  };
}

export function replyOf({tree, commit}: RunState, {tree: remarkedOn, answer}: Feedback, mask: Mask): string {
  const outcome = tree === remarkedOn ? 'No change was made.' : `Changed in ${commit}.`;
  return `${outcome} The coding agent says:\n\n${inertMarkdown(mask(answer ?? ''))}`;
}
