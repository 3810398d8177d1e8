import type {GitHub} from './client.js';
import {EDIT, TO_DRAFT, TO_READY} from './queries.js';
import type {Discussion} from './reviews.js';
import {Refusal} from './trouble.js';

export type Stage = 'draft' | 'ready';

const PREFIX = 'Draft: ';
const TITLE_CHARS = 256;

/** Some plans have no drafts in private repositories, so the title has to say it. */
export const draftTitle = (title: string): string => [...(PREFIX + title)].slice(0, TITLE_CHARS).join('');

export const stageOf = ({draft, title}: Discussion): Stage => (draft || title.startsWith(PREFIX) ? 'draft' : 'ready');

/** Moves a pull request to the other stage, and gives whether GitHub now has it as a draft. */
export async function changeStage(github: GitHub, pull: Discussion): Promise<boolean> {
  const {id, title, draft} = pull;
  const isAllowed = (mutation: string): Promise<boolean> =>
    github.graphql(mutation, {id}).then(
      () => true,
      error => {
        if (error instanceof Refusal) return false;
        throw error;
      },
    );
  if (stageOf(pull) === 'ready') {
    if (await isAllowed(TO_DRAFT)) return true;
    await github.graphql(EDIT, {id, title: draftTitle(title)});
    return false;
  }
  if (title.startsWith(PREFIX)) await github.graphql(EDIT, {id, title: title.slice(PREFIX.length)});
  return draft && !(await isAllowed(TO_READY));
}
