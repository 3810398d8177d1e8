import {readIfPresent} from '../../core/files.js';
import type {Validator} from '../../core/validate.js';

/** A small JSON file of ours. One that is damaged counts as absent, and is written anew. */
export function readRecord<T>(path: string, validate: Validator<T>): T | undefined {
  try {
    const value: unknown = JSON.parse(readIfPresent(path) ?? 'null');
    return validate(value) ? value : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
