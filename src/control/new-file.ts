import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {entryAt, isDiverted, raw} from '../git/names.js';

/** Why a file cannot be made under `root` without replacing something or writing through a link. */
export function obstacleTo(root: string, path: string): string | undefined {
  if (isDiverted(root, raw(path))) return 'a link or a file stands where its folder should be';
  return entryAt(root, raw(path)) && 'it is there already';
}

export function createFile(root: string, path: string, text: string): void {
  mkdirSync(dirname(join(root, path)), {recursive: true});
  writeFileSync(join(root, path), text, {flag: 'wx'});
}

/** Which files were written, and which were left as they were. */
export type Written = {readonly written: string[]; readonly kept: {readonly path: string; readonly why: string}[]};
