import type {GitHub} from './client.js';
import {LATEST_UPDATES, latestUpdates} from './pulls.js';
import {type Discussion, readDiscussion} from './reviews.js';

/** Gives the discussion of each of a repository's pull requests, for one poll. */
export type Watch = (github: GitHub, numbers: readonly number[]) => Promise<(number: number) => Promise<Discussion>>;

/**
 * A discussion is read through GraphQL, which always costs. So it is kept until one conditional request, for the
 * whole repository, shows that its pull request has changed.
 */
export function watchPulls(repo: string): Watch {
  const known = new Map<number, Discussion>();
  let seen = new Map<number, string>();
  return async (github, numbers) => {
    const updates = await latestUpdates(github, repo);
    const changed = new Set(updates.filter(({number, stamp}) => seen.get(number) !== stamp).map(({number}) => number));
    const mayHaveMissed = changed.size === LATEST_UPDATES;
    for (const number of known.keys()) {
      if (mayHaveMissed || changed.has(number) || !numbers.includes(number)) known.delete(number);
    }
    // Not every change shows in that list, which also counts time in whole seconds. So the oldest is read again.
    known.delete(known.keys().next().value ?? 0);
    seen = new Map(updates.map(({number, stamp}) => [number, stamp]));
    return async number => {
      const discussion = known.get(number) ?? (await readDiscussion(github, {repo, number}));
      known.set(number, discussion);
      return discussion;
    };
  };
}
