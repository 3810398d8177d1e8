import type {PullRequest} from '../../core/generated/types.js';
import {changeStage, stageOf} from '../../github/drafts.js';
import {EDIT} from '../../github/queries.js';
import {hasReport, withReport} from '../../github/report-section.js';
import type {Discussion} from '../../github/reviews.js';
import {doubtsOf} from '../router/publication.js';
import type {Publishing} from './on-github.js';
import {accountOf} from './texts.js';

/** Draft or ready follows the evidence, until a person makes that choice: from then on it is theirs. */
async function restage({run, forge}: Publishing, pull: Discussion): Promise<void> {
  const found = stageOf(pull);
  const left = run.state.pullStage ?? (hasReport(pull.body) ? found : 'theirs');
  const isOurs = left === found || left === 'changing';
  const stage = !isOurs ? 'theirs' : doubtsOf(run.state).length > 0 ? 'draft' : 'ready';
  if (isOurs && stage !== found) {
    // After a crash, our own change must not pass for a person's.
    run.record({type: 'pr.staged', stage: 'changing'});
    const draft = await changeStage(forge.github, pull);
    run.record({type: 'pr.changed', pr: {...(run.state.pr as PullRequest), draft}});
  }
  if (stage !== run.state.pullStage) run.record({type: 'pr.staged', stage});
}

/** Has an open pull request describe the commit that was pushed last. */
export async function refresh(publishing: Publishing, pull: Discussion): Promise<void> {
  const {run, scope, forge} = publishing;
  await restage(publishing, pull);
  const body = withReport(pull.body, accountOf(run.state, scope.mask));
  if (body !== pull.body) await forge.github.graphql(EDIT, {id: pull.id, body});
}
