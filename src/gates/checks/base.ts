import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {readIfPresent, writeAtomic} from '../../core/files.js';
import type {CheckResult} from '../../core/generated/types.js';
import {hashOf} from '../../core/hash.js';
import type {Checkout} from '../checkout/checkout.js';
import type {Attempt} from './attempt.js';
import type {Check} from './specs.js';

export type OnBase = Pick<Attempt, 'signature' | 'problem'>;

const RECORD_VERSION = 1;

/** The base decides whose fault a failure is, since nothing that an agent wrote is in it. */
export function blame(here: Attempt, base: OnBase | undefined): CheckResult['status'] {
  if (here.problem && here.problem.message === base?.problem?.message) return 'cannot_run';
  return here.signature && here.signature === base?.signature ? 'failed_on_base' : 'failed';
}

/** How the red checks do on the base. Those before them run too, since one may build what the next needs. */
export async function compareWithBase(
  checkout: Checkout,
  checks: readonly Check[],
  red: ReadonlyMap<Check, Attempt>,
): Promise<Map<Check, OnBase>> {
  const {scope, base} = checkout;
  const dir = join(checkout.slot.pool, 'base');
  const environment = checkout.environment();
  const recordOf = (check: Check): string =>
    join(dir, hashOf(RECORD_VERSION, base.tree, checks.slice(0, checks.indexOf(check) + 1), environment));
  const known = new Map<Check, OnBase>();
  for (const [check, {problem}] of red) {
    // A missing tool or a server that is down says something about today, which an old record does not know.
    const record = problem ? undefined : readIfPresent(recordOf(check));
    if (record !== undefined) known.set(check, {signature: record || null});
  }
  const last = checks.findLastIndex(check => red.has(check) && !known.has(check));
  if (last < 0 || (await checkout.hold(base.tree))) return known;
  mkdirSync(dir, {recursive: true});
  for (const check of checks.slice(0, last + 1)) {
    scope.report(`running ${check.name} on the base`);
    const outcome = await checkout.run(check, 'base');
    known.set(check, outcome);
    if (!outcome.problem && !outcome.timedOut) writeAtomic(recordOf(check), outcome.signature ?? '');
  }
  return known;
}
