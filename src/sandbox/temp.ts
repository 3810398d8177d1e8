import {lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync} from 'node:fs';
import {join} from 'node:path';
import {errorCode, HarnessError} from '../core/errors.js';
import {removeTree} from './remove.js';

const isAlive = (pid: number): boolean => {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
};

/** Holds the TMPDIR of each of this user's sandboxes. Under the home, the path would be too long for a Unix socket. */
export function tempRoot(): string {
  const root = join(realpathSync('/tmp'), `harness-${process.getuid?.()}`);
  mkdirSync(root, {recursive: true, mode: 0o700});
  const stat = lstatSync(root);
  if (stat.isDirectory() && stat.uid === process.getuid?.()) return root;
  const message = `${root} is not a folder of yours, so commands cannot have a private temporary folder.`;
  throw new HarnessError({code: 'sandbox-unavailable', message, next: 'Have it removed.'});
}

const ABANDONED_AFTER_MS = 3_600_000;
let swept = false;

/** A new empty folder. The first call also clears away those that killed processes left. */
export async function makeTemp(): Promise<string> {
  const root = tempRoot();
  for (const name of swept ? [] : readdirSync(root)) {
    const changed = lstatSync(join(root, name), {throwIfNoEntry: false})?.ctimeMs ?? 0;
    const old = Date.now() - changed > ABANDONED_AFTER_MS;
    if (old && !isAlive(Number.parseInt(name, 10))) await removeTree(join(root, name));
  }
  swept = true;
  return mkdtempSync(join(root, `${process.pid}-`));
}
