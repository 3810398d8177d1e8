import type {PullRequest} from '../core/generated/types.js';
import type {GitHub} from './client.js';
import {draftTitle} from './drafts.js';
import type {Forge} from './forge.js';
import {Refusal} from './trouble.js';

type PullBody = {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  draft?: boolean;
  merged_at?: string | null;
  updated_at: string;
  head: {sha: string};
};

export type Proposal = {
  readonly branch: string;
  readonly base: string;
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
};

const pullOf = (repo: string, {number, html_url, state, draft = false, merged_at}: PullBody): PullRequest => ({
  repo,
  number,
  url: html_url,
  state: merged_at ? 'merged' : state,
  draft,
  ci: 'none',
  review: 'none',
  stale: false,
});

const headOf = ({headRepo}: Forge, branch: string): string => `${headRepo.split('/')[0]}:${branch}`;

/** The branch's pull request: an open one, else the latest. One that was merged or closed is never opened anew. */
export async function findPull(forge: Forge, branch: string): Promise<PullRequest | undefined> {
  const query = new URLSearchParams({head: headOf(forge, branch), state: 'all', per_page: '100'});
  const pulls = await forge.github.list(`/repos/${forge.baseRepo}/pulls?${query}`, (bodies: PullBody[]) =>
    bodies.map(body => pullOf(forge.baseRepo, body)),
  );
  return pulls.find(({state}) => state === 'open') ?? pulls[0];
}

export async function openPull(forge: Forge, proposal: Proposal): Promise<PullRequest> {
  const {branch, ...fields} = proposal;
  const {github, baseRepo} = forge;
  try {
    return pullOf(baseRepo, await github.post(`/repos/${baseRepo}/pulls`, {...fields, head: headOf(forge, branch)}));
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== 422) throw error;
    if (proposal.draft && /draft pull requests are not supported/i.test(error.message)) {
      return openPull(forge, {...proposal, draft: false, title: draftTitle(proposal.title)});
    }
    // The request of a process that was killed may have got there in the meantime.
    const found = await findPull(forge, branch);
    if (found) return found;
    throw error;
  }
}

export type Update = {readonly number: number; readonly stamp: string};

export const LATEST_UPDATES = 50;

/** The pull requests of a repository that changed last, latest first. */
export const latestUpdates = (github: GitHub, repo: string): Promise<Update[]> =>
  github.get(
    `/repos/${repo}/pulls?state=all&sort=updated&direction=desc&per_page=${LATEST_UPDATES}`,
    (bodies: PullBody[]) =>
      bodies.map(({number, updated_at, state, head}) => ({number, stamp: `${updated_at} ${state} ${head.sha}`})),
  );
