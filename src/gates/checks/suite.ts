import type {CheckResult} from '../../core/generated/types.js';
import {formatSpan} from '../../core/time.js';
import type {Checkout} from '../checkout/checkout.js';
import {type Attempt, resultOf} from './attempt.js';
import {blame, compareWithBase} from './base.js';
import type {Check} from './specs.js';

/** Runs checks in order on the tree that the checkout holds. It may hold the base afterwards. */
export async function runSuite(checkout: Checkout, checks: readonly Check[]): Promise<CheckResult[]> {
  const {scope, base, tree} = checkout;
  const results: CheckResult[] = [];
  const red = new Map<Check, Attempt>();
  for (const check of checks) {
    scope.report(`running ${check.name}: ${check.run}`);
    const first = await checkout.run(check);
    let status: CheckResult['status'] = first.ok ? 'passed' : 'failed';
    if (!first.ok && !first.timedOut) {
      scope.report(`${check.name} failed, running it again`);
      await checkout.undo();
      if ((await checkout.run(check, 'again')).ok) status = 'flaky';
      else red.set(check, first);
    }
    scope.report(`${check.name} ${first.timedOut ? 'timed out' : status} in ${formatSpan(first.ms)}`);
    results.push(resultOf(check, status, first));
  }
  if (red.size === 0) return results;
  const onBase = tree === base.tree ? red : await compareWithBase(checkout, checks, red);
  for (const [check, here] of red)
    results[checks.indexOf(check)] = resultOf(check, blame(here, onBase.get(check)), here);
  return results;
}

/** Every check in the order of the project file, with those that did not run marked as skipped. */
export const withSkipped = (checks: readonly Check[], results: readonly CheckResult[]): CheckResult[] =>
  checks.map(
    ({name, run}) =>
      results.find(result => result.name === name) ?? {
        name,
        command: run,
        status: 'skipped',
        ms: 0,
        output: '',
        log: null,
      },
  );
