import {schema as published} from '@octokit/graphql-schema';
import {buildSchema, graphql} from 'graphql';
import {type Pull, type Said, type State, VIEWER} from './state.js';

const schema = buildSchema(published.idl, {assumeValid: true});

// Smaller than anything asked for, so that paging is exercised.
const MOST_THREADS = 3;

const connection =
  (items: object[], most = 100) =>
  ({first, last, after}: {first?: number; last?: number; after?: string}) => {
    const size = first ?? last ?? 0;
    if (size < 1 || size > 100) throw new Error('You must provide a `first` or `last` value between 1 and 100.');
    const start = last ? Math.max(0, items.length - last) : Number(after ?? 0);
    const end = start + Math.min(size, most);
    return {nodes: items.slice(start, end), pageInfo: {hasNextPage: end < items.length, endCursor: String(end)}};
  };

/** Runs a request against GitHub's published schema, so whatever GitHub would reject is rejected. */
export function answerGraphql(state: State, {query, variables}: {query: string; variables: Record<string, unknown>}) {
  function saidNode({author, ...said}: Said) {
    const authorCanPushToRepository = state.writers.has(author);
    return {
      ...said,
      author: {__typename: author.endsWith('[bot]') ? 'Bot' : 'User', login: author.replace('[bot]', '')},
      viewerDidAuthor: author === VIEWER,
      authorCanPushToRepository,
      pullRequestReview: {authorCanPushToRepository},
    };
  }
  const pullNode = (pull: Pull) => ({
    id: `PR_${pull.number}`,
    state: pull.state.toUpperCase(),
    title: pull.title,
    body: pull.body,
    isDraft: pull.draft,
    reviewDecision: null,
    headRefOid: state.tipOf(pull.head.split(':')[1]),
    comments: connection(pull.comments.map(saidNode)),
    latestOpinionatedReviews: connection(pull.reviews.map(saidNode)),
    reviewThreads: connection(
      pull.threads.map(thread => ({...thread, comments: connection(thread.comments.map(saidNode))})),
      MOST_THREADS,
    ),
  });
  function add(pull: Pull | undefined, comments: Said[] | undefined, body: string) {
    if (!pull || !comments) throw new Error('Could not resolve to a node with that global id.');
    comments.push(state.said(VIEWER, body));
    state.touch(pull);
    return {};
  }
  function edit({pullRequestId, ...fields}: Partial<Pull> & {pullRequestId: string}) {
    const pull = state.pulls.find(({number}) => `PR_${number}` === pullRequestId);
    if (!pull) throw new Error('Could not resolve to a node with that global id.');
    if (fields.draft && !state.allowsDrafts) throw new Error('No permission to convert the pull request to draft.');
    if (fields.title?.length > 256 || fields.body?.length > 65_536) throw new Error('The title or body is too long.');
    state.touch(Object.assign(pull, fields));
    return {};
  }
  const rootValue = {
    updatePullRequest: ({input}) => edit(input),
    convertPullRequestToDraft: ({input}) => edit({...input, draft: true}),
    markPullRequestReadyForReview: ({input}) => edit({...input, draft: false}),
    repository: ({owner, name}) => ({
      pullRequest({number}) {
        const pull = state.pulls.find(pull => pull.number === number && pull.repo === `${owner}/${name}`);
        if (!pull) throw new Error(`Could not resolve to a PullRequest with the number of ${number}.`);
        return pullNode(pull);
      },
    }),
    addComment({input}) {
      const pull = state.pulls.find(({number}) => `PR_${number}` === input.subjectId);
      return add(pull, pull?.comments, input.body);
    },
    addPullRequestReviewThreadReply({input}) {
      const isIt = ({id}) => id === input.pullRequestReviewThreadId;
      const pull = state.pulls.find(({threads}) => threads.some(isIt));
      return add(pull, pull?.threads.find(isIt)?.comments, input.body);
    },
  };
  return graphql({schema, source: query, variableValues: variables, rootValue});
}
