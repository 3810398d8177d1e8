import {closeSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync} from 'node:fs';
import {errorCode} from './errors.js';

/** The result of `read`, or undefined when its file is not there. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export const readIfPresent = (path: string): string | undefined => ifPresent(() => readFileSync(path, 'utf8'));

/** Readers see the old content or the new, never a part. `durable` also survives a power cut. */
export function writeAtomic(path: string, text: string, {durable = false} = {}): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, {flush: durable});
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, {force: true});
    throw error;
  }
}

/** Makes a new or renamed entry of a folder survive a power cut. */
export function syncDir(dir: string): void {
  const fd = openSync(dir, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
