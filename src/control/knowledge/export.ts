import {lstatSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {badInput, errorCode, isSystemFault, messageOf} from '../../core/errors.js';
import {writeAtomic} from '../../core/files.js';
import {hashOf} from '../../core/hash.js';
import {isDiverted, raw} from '../../git/names.js';
import {createFile, obstacleTo, type Written} from '../new-file.js';
import type {Page} from './notes.js';

const sealed = (text: string): string => `${text}\n<!-- harness notes ${hashOf(text)} -->\n`;

/** An earlier export that nobody has edited. Git may have changed its line ends. */
function isOurs(dir: string, path: string): boolean {
  if (isDiverted(dir, raw(path)) || !lstatSync(join(dir, path)).isFile()) return false;
  const text = readFileSync(join(dir, path), 'utf8').replaceAll('\r\n', '\n');
  return text === sealed(text.slice(0, text.lastIndexOf('\n<!--')));
}

/** Writes pages under a folder. Only what an earlier export wrote, as it wrote it, is replaced. */
export function exportPages(dir: string, pages: readonly Page[]): Written {
  const result: Written = {written: [], kept: []};
  try {
    for (const {path, text} of pages) {
      const why = obstacleTo(dir, path);
      if (why && !isOurs(dir, path)) {
        result.kept.push({path, why: `${why}, and is not an unedited export`});
        continue;
      }
      if (why) writeAtomic(join(dir, path), sealed(text));
      else createFile(dir, path, sealed(text));
      result.written.push(path);
    }
  } catch (error) {
    if (isSystemFault(error) || !errorCode(error)) throw error;
    throw badInput('cannot-export', `Cannot write to ${dir}: ${messageOf(error)}`, 'Give --out a folder of yours.');
  }
  return result;
}
