import {lstatSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {CheckResult} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import {plain, shellQuote} from '../../core/text.js';
import {realPath} from '../../sandbox/paths.js';
import type {Checkout} from '../checkout/checkout.js';
import {type Attempt, resultOf} from './attempt.js';
import {blame} from './base.js';
import type {Hooks} from './find-hooks.js';

const MESSAGE_FILE = '.git/COMMIT_EDITMSG';
const ARGUMENTS = {
  'pre-commit': '',
  'prepare-commit-msg': ` ${MESSAGE_FILE} message`,
  'commit-msg': ` ${MESSAGE_FILE}`,
};

type Name = Hooks['names'][number];

/** An ignored folder of hooks is in no tree, so it is copied in: inside the sandbox, where no link leads out. */
function scriptOf({source, dir}: Hooks, name: Name): string {
  const [from, to] = [shellQuote(source), shellQuote(dir.startsWith('/') ? dir : `./${dir}`)];
  return [
    `[ -n "$(ls -A ${to} 2>/dev/null)" ] || { mkdir -p ${to} && cp -RL ${from}/. ${to}; } 2>/dev/null`,
    `hook=${to}/${name}; [ -x "$hook" ] || hook=${from}/${name}`,
    `GIT_EDITOR=: exec "$hook"${ARGUMENTS[name]}`,
  ].join('\n');
}

/** The hook could have left a link to a file that only we can read. */
function readMessage(dir: string): string | undefined {
  const path = join(dir, MESSAGE_FILE);
  const stat = realPath(path)[0] === path ? lstatSync(path) : undefined;
  return stat?.isFile() && stat.size <= LIMITS.configBytes ? readFileSync(path, 'utf8') : undefined;
}

export type HookOutcome = {readonly checks: CheckResult[]; readonly message: string};

/** Runs the commit hooks. Afterwards the checkout holds the tree as they left it, unless its set-up failed. */
export async function runHooks(
  checkout: Checkout,
  hooks: Hooks,
  given: string,
): Promise<HookOutcome & {setup?: CheckResult}> {
  const {scope} = checkout;
  const checks: CheckResult[] = [];
  let message = given;

  async function runHook(name: Name, stage?: string): Promise<Attempt> {
    await checkout.undo();
    writeFileSync(join(checkout.dir, MESSAGE_FILE), `${message.trimEnd()}\n`, {flag: 'wx'});
    return checkout.run({name: `hook:${name}`, run: scriptOf(hooks, name)}, stage);
  }

  for (const name of hooks.names) {
    scope.report(`running the ${name} hook`);
    let outcome = await runHook(name);
    const edited = outcome.ok && name !== 'pre-commit' ? readMessage(checkout.dir) : undefined;
    if (edited?.trim() && edited.trimEnd() !== message.trimEnd()) message = scope.mask(plain(edited).trimEnd());
    const left = name === 'pre-commit' && !outcome.timedOut ? await checkout.snapshot() : checkout.tree;
    if (left !== checkout.tree) {
      const setup = await checkout.hold(left);
      if (setup) return {checks, message, setup};
      // Some formatters fail to say that they changed something, and pass once there is nothing left to change.
      if (!outcome.ok) outcome = await runHook(name, 'again');
    }
    let status: CheckResult['status'] = outcome.ok ? 'passed' : 'failed';
    // With nothing staged a hook proves nothing about the base, but that it cannot run there either.
    if (outcome.problem) {
      const {tree} = checkout;
      const onBase = (await checkout.hold(checkout.base.tree)) ? undefined : await runHook(name, 'base');
      status = blame(outcome, {signature: null, problem: onBase?.problem});
      const setup = await checkout.hold(tree);
      if (setup) return {checks, message, setup};
    }
    checks.push(resultOf({name: `hook:${name}`, run: join(hooks.dir, name)}, status, outcome));
  }
  await checkout.undo();
  return {checks, message};
}
