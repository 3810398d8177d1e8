import type {PooledSetup} from '../../core/generated/types.js';
import {hashOf} from '../../core/hash.js';
import {diffFiles} from '../../git/diff.js';
import {git} from '../../git/git.js';
import {isAncestor} from '../../git/merge.js';
import type {Attempt} from '../checks/attempt.js';
import {copiedSources, isBuiltFromSource} from './built.js';
import type {Checkout} from './checkout.js';
import {type GateFiles, isInGitDir} from './files.js';
import {primersOf} from './primers.js';
import {setupKey, toolchainStamp} from './setup-key.js';

const keyOf = async ({scope}: Checkout, tree: string): Promise<string> =>
  hashOf(await setupKey(scope, tree), primersOf(scope), toolchainStamp(scope));

/** A base can be another run's branch. A set-up made from that is an agent's work, and serves only what builds on it. */
async function isTrusted({scope, base}: Checkout, {commit}: PooledSetup): Promise<boolean> {
  const branches = [`refs/heads/${base.branch}`, `refs/remotes/*/${base.branch}`];
  try {
    if (await isAncestor(scope, commit, base.commit)) return true;
    return (await git(scope, ['for-each-ref', `--contains=${commit}`, ...branches])) !== '';
  } catch {
    scope.signal.throwIfAborted();
    // The commit has been collected since.
    return false;
  }
}

/** Whether running `setup` on this tree would make what the pooled set-up holds. */
export async function suits(checkout: Checkout, setup: PooledSetup, tree: string): Promise<boolean> {
  if (tree === setup.tree) return true;
  if (setup.built || setup.key !== (await keyOf(checkout, tree))) return false;
  if (setup.copied.length === 0) return true;
  const copied = new Set(setup.copied);
  return !(await diffFiles(checkout.scope, setup.tree, tree)).some(({path, from}) => copied.has(from ?? path));
}

/** Makes sure that the slot has a set-up of the base. Gives the attempt when that fails. */
export async function poolSetup(checkout: Checkout, files: GateFiles): Promise<Attempt | undefined> {
  const {scope, base, slot} = checkout;
  const primers = primersOf(scope);
  if (!scope.project.setup && primers.length === 0) return files.setup && files.forgetSetup().then(() => undefined);
  const key = await keyOf(checkout, base.tree);
  if (files.setup && !(await isTrusted(checkout, files.setup))) await files.forgetSetup();
  if (files.setup?.key === key) return undefined;

  scope.report('setting up the gate checkout');
  await files.reset(base.tree);
  await files.forgetSetup();
  await files.clear();
  const source = files.surveyed;
  // It serves other runs too, and the run's own workspace may be set up at this very moment.
  const as = {runId: `${scope.runId}_gate`, tokens: true};
  const outcome = await checkout.setUp('gate', as);
  for (const primer of outcome?.ok === false ? [] : primers) await checkout.execute(primer, 'gate', as);
  await checkout.tearDown(as);
  if (outcome?.ok === false) return outcome;

  const now = await files.look();
  const made = new Map(
    [...now].filter(([name]) => name.startsWith('cache') || !(source.has(name) || isInGitDir(name))),
  );
  const built = scope.project.setup !== undefined && isBuiltFromSource(slot.box, made);
  const copied = built || !scope.project.setup ? [] : copiedSources(slot.box, source, made);
  const setup = {key, commit: base.commit, tree: base.tree, built, copied, made: [...made.keys()]};
  await files.keepSetup(setup, new Map([...source, ...made]));
  return undefined;
}
