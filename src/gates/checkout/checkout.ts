import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {ifPresent} from '../../core/files.js';
import type {Base, CheckResult, Workspace} from '../../core/generated/types.js';
import {hashOf} from '../../core/hash.js';
import type {Scope} from '../../core/scope.js';
import {shortHash} from '../../core/text.js';
import type {SandboxRequest} from '../../sandbox/profile.js';
import {type Attempt, attempt, type Job, logName, resultOf} from '../checks/attempt.js';
import {setupProblem} from '../checks/setup-problem.js';
import type {Check} from '../checks/specs.js';
import {runTeardown, tearDown} from '../teardown.js';
import {GateFiles} from './files.js';
import {type Slot, waitFor, withSlot} from './pool.js';
import {poolSetup, suits} from './pooled-setup.js';
import {toolchainStamp} from './setup-key.js';

type Use = {readonly base: Base; readonly workspace?: Workspace; readonly logs: boolean};
type Extras = Partial<Pick<SandboxRequest, 'runId' | 'tokens' | 'purpose'>>;

/** A gate checkout, for as long as one gate of one run has it. */
export class Checkout {
  readonly base: Base;
  readonly dir: string;
  private readonly files: GateFiles;
  private pooling?: Promise<Attempt | undefined>;
  /** A command has run since the files were last surveyed. */
  private touched = false;
  /** A command has run since the last teardown. */
  private live: boolean;

  constructor(
    readonly scope: Scope,
    readonly slot: Slot,
    private readonly use: Use,
  ) {
    this.base = use.base;
    this.dir = slot.work;
    this.files = new GateFiles(scope, slot, use.base);
    this.live = slot.abandoned;
  }

  get tree(): string {
    return this.files.tree;
  }

  /** Sets the base up for the pool. Gives the attempt when that fails. */
  warm(): Promise<Attempt | undefined> {
    this.pooling ??= this.tearDown().then(() => poolSetup(this, this.files));
    return this.pooling;
  }

  /** Puts exactly this tree there, set up. Gives a check named `setup` when that fails. */
  async hold(tree: string): Promise<CheckResult | undefined> {
    const {scope, files, base} = this;
    const onBase = await this.warm();
    await this.tearDown();
    await files.reset(tree);
    this.touched = false;
    const {setup, teardown} = scope.project;
    // What has a teardown lives outside the folder, where the pool cannot keep it.
    if (!setup || (files.setup && !teardown && (await suits(this, files.setup, tree)))) return undefined;
    let outcome = tree === base.tree ? onBase : undefined;
    if (!outcome) {
      scope.report('setting up the gate checkout for this tree');
      // Cargo can tell by itself what is out of date, and takes longest to start afresh.
      await files.clear(existsSync(join(this.dir, 'Cargo.toml')) ? ['target'] : []);
      outcome = (await this.setUp(shortHash(tree), {tokens: tree === base.tree})) as Attempt;
    }
    const job = {name: 'setup', run: setup};
    if (!outcome.ok && !onBase && tree !== base.tree) return resultOf(job, 'failed', outcome);
    if (!outcome.ok) return resultOf(job, 'cannot_run', {...outcome, problem: setupProblem(scope, outcome)});
    await files.advance();
    this.touched = false;
    return undefined;
  }

  /** Runs a check on the tree, whatever the one before it did to the tree's files. */
  async run(check: Check, stage?: string): Promise<Attempt> {
    if (this.touched) await this.files.advance();
    const turn = [join(this.slot.pool, 'exclusive.lock')];
    const lock = check.exclusive ? await waitFor(this.scope, turn, 'another exclusive check') : undefined;
    const folder = [shortHash(this.tree), stage].filter(Boolean).join('-');
    return this.execute(check, folder).finally(lock?.release);
  }

  /** Takes back all that the last command did to the files. */
  async undo(): Promise<void> {
    if (this.touched) await this.files.undo();
    this.touched = false;
  }

  snapshot(): Promise<string> {
    return this.files.snapshot();
  }

  /** Stands for all but the tree that can decide how a check ends. */
  environment(): string {
    const {project, policy, env, repo} = this.scope;
    const included = this.files.included.map(path => ifPresent(() => readFileSync(join(repo, path), 'latin1')));
    const passed = project.pass_env?.map(name => env[name]);
    return hashOf(project, policy.tools.sandbox, toolchainStamp(this.scope), passed, included);
  }

  async setUp(stage: string, extras: Extras): Promise<Attempt | undefined> {
    const run = this.scope.project.setup;
    return run ? this.execute({name: 'setup', run}, `setup-${stage}`, {purpose: 'setup', ...extras}) : undefined;
  }

  execute(job: Job, stage: string, extras: Extras = {}): Promise<Attempt> {
    [this.touched, this.live] = [true, true];
    return attempt(this.scope, this.request(extras), job, this.use.logs ? logName(job.name, stage) : null);
  }

  async tearDown(extras: Extras = {}): Promise<void> {
    if (this.live && this.scope.project.teardown) await runTeardown(this.scope, this.request(extras), this.use.logs);
    this.live = false;
  }

  private request(extras: Extras): Omit<SandboxRequest, 'write' | 'network'> {
    const {box} = this.slot;
    return {
      dir: this.dir,
      writable: [box],
      cache: join(box, 'cache'),
      baseSha: this.base.commit,
      purpose: 'check',
      ...extras,
    };
  }
}

// A run's gates share its ports and its id, so they take turns. That also has a gate wait for its own warming.
const turns = new Map<string, Promise<unknown>>();

export function withCheckout<T>(scope: Scope, use: Use, work: (checkout: Checkout) => Promise<T>): Promise<T> {
  const inSlot = async (slot: Slot): Promise<T> => {
    // Set-up is about to start the run's services anew, under the same names and on the same ports.
    if (use.workspace && scope.project.setup) await tearDown(scope, use.workspace);
    const checkout = new Checkout(scope, slot, use);
    return work(checkout).finally(() => checkout.tearDown());
  };
  const key = join(scope.home.dir, scope.runId);
  const result = (turns.get(key) ?? Promise.resolve()).then(() => withSlot(scope, inSlot));
  const turn: Promise<unknown> = result.catch(() => {}).then(() => turns.get(key) === turn && turns.delete(key));
  turns.set(key, turn);
  return result;
}
