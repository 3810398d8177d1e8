const SAID = 'id body viewerDidAuthor author { __typename login }';

export const PULL = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      id state isDraft reviewDecision headRefOid
      comments(last: 100) { nodes { ${SAID} } }
      latestOpinionatedReviews(last: 100) { nodes { ${SAID} state authorCanPushToRepository } }
      reviewThreads(first: 50, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          id isResolved path line
          comments(last: 100) { nodes { ${SAID} state pullRequestReview { authorCanPushToRepository } } }
        }
      }
    }
  }
}`;

export const REPLY_IN_THREAD = `mutation ($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $id, body: $body}) { clientMutationId }
}`;

export const COMMENT = `mutation ($id: ID!, $body: String!) {
  addComment(input: {subjectId: $id, body: $body}) { clientMutationId }
}`;
