import {createReadStream, existsSync} from 'node:fs';
import {buffer} from 'node:stream/consumers';
import {LIMITS} from '../../core/limits.js';
import type {Scope} from '../../core/scope.js';
import {secretSearch} from '../../gates/inspect/secrets/search.js';
import {unsentLfsObjects} from '../../git/push-lfs.js';

/** The first LFS file of a push that holds a sure secret. The gates see only such a file's pointer. */
export async function lfsLeak(scope: Scope, tip: string, there: readonly string[]): Promise<string | undefined> {
  const search = secretSearch(scope.secrets);
  for (const {path, file} of await unsentLfsObjects(scope, tip, there)) {
    if (!existsSync(file)) continue;
    const start = await buffer(createReadStream(file, {end: LIMITS.lfsScanBytes - 1, signal: scope.signal}));
    const hits = await search(start.toString(), path, false);
    if (hits.some(({severity}) => severity === 'critical')) return path;
  }
  return undefined;
}
