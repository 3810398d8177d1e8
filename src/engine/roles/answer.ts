import type {Role, RunEvent} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import type {Mask} from '../../core/mask.js';
import {head} from '../../core/text.js';
import {mismatchOf} from '../../core/validate.js';
import type {ToolServer} from '../../runtime/runtime.js';
import {ROLES} from './roles.js';

/** What harness lends a role for one turn, and the say that this gives it in the answer. */
export type Equipment = {
  readonly briefing: string;
  readonly tools: ToolServer;
  /** Takes an answer that fits the schema, and gives the result that counts, or the reason to refuse it. */
  readonly weigh: (claim: unknown) => object | string;
};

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
  {mask, weigh, ...turn}: {mask: Mask; weigh?: Equipment['weigh']; tree: string; ms: number},
): {event: RunEvent; artifacts?: Record<string, string | object>} {
  const row = ROLES[role];
  const claim = parse(text, mask);
  const problem =
    claim === undefined
      ? 'it is not JSON'
      : row.validate(claim)
        ? row.contradiction?.(claim)
        : mismatchOf(row.validate).text;
  const result = problem ?? weigh?.(claim) ?? claim;
  if (typeof result === 'string') {
    return {
      event: {
        type: 'output.invalid',
        role,
        problem: head(result, 300),
        text: head(mask(text), LIMITS.answerTextChars),
      },
    };
  }
  return {
    event: row.event(result, turn),
    artifacts: row.artifacts(result),
  };
}
