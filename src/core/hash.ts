import {createHash} from 'node:crypto';

/** A short stable name for any JSON value. */
export const hashOf = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
