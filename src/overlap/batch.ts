import {HarnessError} from '../core/errors.js';

const BATCH = 1000;

export const isGitFailure = (error: unknown): error is HarnessError =>
  error instanceof HarnessError && error.code === 'git-failed';

/**
 * Answers many questions with few processes. Git gives up on a whole batch at its first bad question, so a batch that
 * fails is halved until that question stands alone, and its answer is the error.
 */
export async function inBatches<Question, Answer>(
  questions: readonly Question[],
  ask: (questions: readonly Question[]) => Promise<Answer[]>,
): Promise<(Answer | Error)[]> {
  if (questions.length === 0) return [];
  if (questions.length <= BATCH) {
    try {
      return await ask(questions);
    } catch (error) {
      if (!isGitFailure(error)) throw error;
      if (questions.length === 1) return [error];
    }
  }
  const half = Math.ceil(questions.length / 2);
  return [...(await inBatches(questions.slice(0, half), ask)), ...(await inBatches(questions.slice(half), ask))];
}
