import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {fileURLToPath} from 'node:url';

const rootAbove = (dir: string): string => (existsSync(join(dir, 'package.json')) ? dir : rootAbove(dirname(dir)));

/** A file of the installed package, from the bundle and from source alike. */
export const installed = (...parts: string[]): string =>
  join(rootAbove(dirname(fileURLToPath(import.meta.url))), ...parts);
