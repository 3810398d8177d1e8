import {mkdirSync, readdirSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {hashOf} from '../core/hash.js';
import {withLock} from '../core/lock.js';
import type {Scope} from '../core/scope.js';

// Below the ranges from which Linux and macOS hand out ports by themselves.
const FIRST_PORT = 20_000;
const BLOCKS = 1000;
const BLOCK_SIZE = 10;

/** A claim is a file named `<block>.<run>`. When every block is claimed, the one unused for longest changes hands. */
function claimBlock(dir: string, runId: string): number {
  const claims = readdirSync(dir);
  const own = claims.find(claim => claim.slice(claim.indexOf('.') + 1) === runId);
  if (own) return Number.parseInt(own, 10);
  const taken = new Set(claims.map(claim => Number.parseInt(claim, 10)));
  const start = Number.parseInt(hashOf(runId).slice(0, 8), 16);
  for (let step = 0; step < BLOCKS; step++) {
    if (!taken.has((start + step) % BLOCKS)) return (start + step) % BLOCKS;
  }
  const used = claims.map(claim => ({claim, at: statSync(join(dir, claim)).mtimeMs}));
  const {claim} = used.reduce((oldest, next) => (next.at < oldest.at ? next : oldest));
  rmSync(join(dir, claim));
  return Number.parseInt(claim, 10);
}

/** `PORT` and `PORT_1` to `PORT_9`: the same for every command of a run, and no other run's. */
export async function portsOf({home, runId, signal}: Scope): Promise<Record<string, string>> {
  const dir = join(home.dir, 'ports');
  mkdirSync(dir, {recursive: true});
  const claim = (): number => {
    const block = claimBlock(dir, runId);
    writeFileSync(join(dir, `${block}.${runId}`), runId);
    return FIRST_PORT + block * BLOCK_SIZE;
  };
  const first = await withLock(`${dir}.lock`, claim, signal);
  return Object.fromEntries(Array.from({length: BLOCK_SIZE}, (_, n) => [n ? `PORT_${n}` : 'PORT', String(first + n)]));
}
