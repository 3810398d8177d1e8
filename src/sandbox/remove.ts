import {chmodSync, lstatSync, readdirSync} from 'node:fs';
import {rm} from 'node:fs/promises';

const SLASH = Buffer.from('/');

function openUp(path: Buffer): void {
  if (!lstatSync(path, {throwIfNoEntry: false})?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, 'buffer')) openUp(Buffer.concat([path, SLASH, name]));
}

/** Removes what a command left, also folders that it made read-only, as Go does with its modules. */
export async function removeTree(path: string | Buffer): Promise<void> {
  const remove = (): Promise<void> => rm(path, {recursive: true, force: true, maxRetries: 3});
  await remove().catch(() => {
    openUp(Buffer.from(path));
    return remove();
  });
}
