import {plain} from './text.js';

/** Hides secrets in a text before it is stored or shown. */
export type Mask = (text: string) => string;

/** Masks the given values wherever they stand. */
export const masker =
  (secrets: readonly string[]): Mask =>
  text =>
    secrets.reduce((masked, secret) => masked.replaceAll(secret, '[secret]'), plain(text));

/** Values in an environment that are secrets, going by their names. */
export const secretsInEnv = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env).flatMap(([name, value]) => (value && /TOKEN|SECRET|KEY|PASSWORD/.test(name) ? [value] : []));

/** What must stay private in a file such as `.env`. */
export const secretsInFile = (text: string): string[] => text.split(/\r?\n/).filter(line => /^\w+=./.test(line));
