import type {Action} from '../../core/generated/types.js';
import type {Store} from '../../engine/store.js';
import {hintAtPulls} from '../../service/chores/pulls.js';
import type {Outcome} from '../types.js';

const WATCHED = /^(pull_request(_review(_comment|_thread)?)?|check_(run|suite)|workflow_(run|job)|status)$/;

/** Nothing in a webhook is believed: the service asks GitHub. So a repeated or late delivery does no harm. */
export function hearEvent({home}: Store, {event}: Extract<Action, {type: 'github-event'}>): Outcome {
  const isWatched = WATCHED.test(event);
  if (isWatched) hintAtPulls(home);
  return {
    message: isWatched ? 'The open pull requests will be polled.' : 'That event is not used.',
    runs: [],
    warnings: [],
  };
}
