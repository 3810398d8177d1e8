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
  readonly weigh: (claim: unknown) => Promise<object | string>;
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

/** An answer that fits the role's schema, or the reason to refuse it. */
function claimOf(role: Role, text: string, mask: Mask): object | string {
  const row = ROLES[role];
  const claim = parse(text, mask);
  if (claim === undefined) return 'it is not JSON';
  return row.validate(claim) ? (row.contradiction?.(claim) ?? (claim as object)) : mismatchOf(row.validate).text;
}

type Reading = {readonly mask: Mask; readonly tree: string; readonly ms: number};

/** What an answer means for the run, and the role's artifacts when it could be used. */
type Meaning = {readonly event: RunEvent; readonly artifacts?: Record<string, string | object>};

function meaningOf(role: Role, text: string, result: object | string, {mask, ...turn}: Reading): Meaning {
  if (typeof result !== 'string')
    return {event: ROLES[role].event(result, turn), artifacts: ROLES[role].artifacts(result)};
  return {
    event: {type: 'output.invalid', role, problem: head(result, 300), text: head(mask(text), LIMITS.answerTextChars)},
  };
}

export const readAnswer = (role: Role, text: string, reading: Reading): Meaning =>
  meaningOf(role, text, claimOf(role, text, reading.mask), reading);

export async function weighAnswer(role: Role, text: string, reading: Reading, {weigh}: Equipment): Promise<Meaning> {
  const claim = claimOf(role, text, reading.mask);
  return meaningOf(role, text, typeof claim === 'string' ? claim : await weigh(claim), reading);
}
