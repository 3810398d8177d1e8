import {createHash, randomBytes} from 'node:crypto';

// No i, l, o or u, which are easily misread.
const LETTERS = 'abcdefghjkmnpqrstvwxyz';
const SYMBOLS = `${LETTERS}0123456789`;

const spell = (bytes: Buffer): string =>
  [...bytes.subarray(0, 12)]
    .map((byte, at) => (at === 0 ? LETTERS[byte % LETTERS.length] : SYMBOLS[byte % 32]))
    .join('');

/** A key always gives the same id in a repository, so adding it twice cannot make two runs, even through a crash. */
export const newRunId = (repo: string, key: string | null): string =>
  spell(key === null ? randomBytes(12) : createHash('sha256').update(`${repo}\0${key}`).digest());

export const isRunId = (name: string): boolean => /^[a-z][a-z0-9]{11}$/.test(name);
