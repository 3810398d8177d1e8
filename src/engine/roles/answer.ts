import type {Role, RunEvent} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import type {Mask} from '../../core/mask.js';
import {head} from '../../core/text.js';
import {mismatchOf} from '../../core/validate.js';
import {ROLES} from './roles.js';

/** An answer goes into the journal, so every text in it is masked, and its size is bounded. */
function parse(text: string, mask: Mask): unknown {
  try {
    return JSON.parse(text, (_key, value) => {
      if (typeof value === 'string') return head(mask(value), LIMITS.answerTextChars);
      return Array.isArray(value) ? value.slice(0, LIMITS.answerListItems) : value;
    });
  } catch {
    return undefined;
  }
}

/** What a model's answer means for the run, and the role's artifacts when it could be used. */
export function readAnswer(
  role: Role,
  text: string,
  {mask, ...turn}: {mask: Mask; tree: string; ms: number},
): {event: RunEvent; artifacts?: Record<string, string | object>} {
  const row = ROLES[role];
  const result = parse(text, mask);
  const problem =
    result === undefined
      ? 'it is not JSON'
      : row.validate(result)
        ? row.contradiction?.(result)
        : mismatchOf(row.validate).text;
  if (problem) {
    return {
      event: {
        type: 'output.invalid',
        role,
        problem: head(problem, 300),
        text: head(mask(text), LIMITS.answerTextChars),
      },
    };
  }
  return {
    event: row.event(result, turn),
    artifacts: row.artifacts(result),
  };
}
