import type {Base, CheckResult, Finding, Verdict, Workspace} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {type Checkout, withCheckout} from './checkout/checkout.js';
import {findHooks} from './checks/find-hooks.js';
import {runHooks} from './checks/hooks.js';
import {signatureOf} from './checks/signature.js';
import {applying, type Check, checksOf} from './checks/specs.js';
import {runSuite, withSkipped} from './checks/suite.js';
import {describeCheck, isRed, qualityVerdict} from './checks/verdict.js';
import {finding} from './inspect/finding.js';

type Subject = {readonly workspace: Workspace; readonly base: Base; readonly tree: string};

/** The commit hooks and then the project's checks, in a gate checkout of exactly this tree. */
export async function runQuality(
  scope: Scope,
  {workspace, base, tree, message}: Subject & {readonly message: string},
): Promise<{verdict: Verdict; rewritten: string | null}> {
  const started = performance.now();
  const checks = checksOf(scope.project.checks);
  const [hooks, wanted] = await Promise.all([findHooks(scope), applying(scope, checks, base, tree)]);
  const idle = {tree, message, before: [] as CheckResult[], results: [] as CheckResult[]};

  async function prove(checkout: Checkout): Promise<typeof idle> {
    const setup = await checkout.hold(tree);
    if (setup) return {...idle, before: [setup]};
    const hooked = await runHooks(checkout, hooks, message);
    const proved = {tree: checkout.tree, message: hooked.message, before: hooked.checks};
    if (hooked.setup) return {...proved, before: [...hooked.checks, hooked.setup], results: []};
    const due = proved.tree === tree ? wanted : await applying(scope, checks, base, proved.tree);
    return {...proved, results: await runSuite(checkout, due)};
  }

  const needed = hooks.names.length > 0 || wanted.length > 0;
  const proof = needed ? await withCheckout(scope, {base, workspace, logs: true}, prove) : idle;
  const ms = Math.round(performance.now() - started);
  const verdict = qualityVerdict(proof.tree, proof.before, withSkipped(checks, proof.results), ms);
  return {verdict: {...verdict, message: proof.message}, rewritten: proof.tree === tree ? null : proof.tree};
}

async function runChecks(
  scope: Scope,
  checks: Check[],
  {workspace, base, tree}: Omit<Subject, 'workspace'> & Partial<Subject>,
): Promise<CheckResult[]> {
  const wanted = await applying(scope, checks, base, tree);
  // With no checks, a trial still shows whether set-up works.
  if (wanted.length === 0 && (workspace || checks.length > 0 || !scope.project.setup)) return withSkipped(checks, []);
  return withCheckout(scope, {base, workspace, logs: workspace !== undefined}, async checkout => {
    const setup = await checkout.hold(tree);
    return setup ? [setup] : withSkipped(checks, await runSuite(checkout, wanted));
  });
}

/** The project's own security commands. Each one that fails is a finding of its `severity`. */
export async function runSecurityCommands(
  scope: Scope,
  subject: Subject,
): Promise<{checks: CheckResult[]; findings: Finding[]}> {
  const commands = checksOf(scope.project.security).map(check => ({...check, name: `security:${check.name}`}));
  const checks = await runChecks(scope, commands, subject);
  const findings = checks.filter(isRed).map(check => {
    const severity = commands.find(({name}) => name === check.name)?.severity ?? 'high';
    const details = {kind: 'command', rule: check.name, severity, path: null, message: describeCheck(check)} as const;
    return finding(details, signatureOf(1, check.output));
  });
  return {checks, findings};
}

/** Set-up and checks alone, with no hooks and no run folder. */
export const runChecksOn = (scope: Scope, subject: Omit<Subject, 'workspace'>): Promise<CheckResult[]> =>
  runChecks(scope, checksOf(scope.project.checks), {base: subject.base, tree: subject.tree});
