import {join} from 'node:path';
import {promptFor} from '../../context/prompt.js';
import {HarnessError} from '../../core/errors.js';
import type {Choice, Pause, Role, RunEvent} from '../../core/generated/types.js';
import {head} from '../../core/text.js';
import {stopwatch, toMs} from '../../core/time.js';
import {warmGate} from '../../gates/setup.js';
import {writeArtifacts, writeRunFile} from '../../runs/artifacts.js';
import {attachmentsDir, isImage} from '../../runs/attachments.js';
import {isWriter, type RunState, type Thread} from '../../runs/state.js';
import {openAudit} from '../../runs/transcript.js';
import type {Runtime, Turn} from '../../runtime/runtime.js';
import {runtimeFor} from '../../runtime/runtimes.js';
import {deferral, pauseInForce, pauseProvider} from '../admission.js';
import {type Equipment, readAnswer} from '../roles/answer.js';
import {schemaOf} from '../roles/roles.js';
import {profileFor} from '../router/profile.js';
import {prepared, type StepContext} from '../step-context.js';
import {allSettled} from './all-settled.js';

/** A writer keeps its thread. Any other role starts afresh, unless it was cut off while looking at this same tree. */
function threadFor({threads, tree}: RunState, role: Role): Thread | undefined {
  const thread = threads[role];
  return thread && (isWriter(role) || (thread.isOpen && thread.tree === tree)) ? thread : undefined;
}

/** Evidence lasts for one turn, so an equipped role whose answer was refused does its work again. */
function equipped(prompt: string, {briefing}: Equipment, problem: string | undefined): string {
  const again = `Your last answer could not be used: ${problem}. Your tools have started afresh. Check again, then answer.`;
  return `${problem ? again : prompt}\n\n${briefing}`;
}

async function compose(
  {run, scope, tell}: StepContext,
  runtime: Runtime,
  role: Role,
  number: () => number,
  equipment?: Equipment,
): Promise<Turn> {
  const thread = threadFor(run.state, role);
  const state = thread ? run.state : {...run.state, invalid: {}};
  const invalid = state.invalid[role];
  if (invalid && invalid.count > scope.policy.recovery.output_repairs) {
    const message = `The ${role}'s answer did not fit its schema, even when restated: ${invalid.problem}.`;
    throw new HarnessError({
      code: 'invalid-output',
      class: 'invalid_output',
      message,
      next: 'Its work is kept. Retry, or use a model with structured output.',
    });
  }
  const picked = profileFor(state, role);
  const model = await runtime.model(scope, picked.profile);
  const choice: Choice = {
    runtime: runtime.name,
    ...picked,
    ...model,
    ...(state.task.model && {model: state.task.model, reason: 'chosen with --model'}),
  };
  const {prompt, attachments} = await promptFor(scope, state, role, thread);
  const audit = openAudit(run.dir);
  return {
    role,
    workspace: prepared(state).workspace,
    prompt: equipment ? equipped(prompt, equipment, invalid?.problem) : prompt,
    tools: equipment?.tools,
    attachmentsDir: attachmentsDir(scope.home, scope.runId),
    images: attachments.filter(isImage).map(name => join(attachmentsDir(scope.home, scope.runId), name)),
    schema: schemaOf(role),
    choice,
    thread,
    answerOnly: invalid !== undefined && !equipment,
    onThread: id => id !== thread?.id && run.record({type: 'thread.started', role, id}),
    onActivity({kind, text, detail, failed = false}) {
      tell.line({
        level: failed || kind === 'warning' ? 'warn' : kind === 'reasoning' ? 'debug' : 'info',
        source: role,
        text,
        detail,
      });
      if (kind === 'command' || kind === 'edit' || kind === 'tool')
        audit({role, turn: number(), kind, text: head(text, 1000), failed});
    },
  };
}

/** One model turn. Gives the pause that it ran into, if any. */
async function takeTurn(context: StepContext, role: Role, equipment?: Equipment): Promise<Pause | undefined> {
  const {store, run, scope, tell} = context;
  const runtime = await runtimeFor(scope.project.runtime);
  let number = 0;
  const turn = await compose(context, runtime, role, () => number, equipment);
  number = run.state.turnsStarted + 1;
  const file = `${String(number).padStart(3, '0')}-${role}.json`;
  writeRunFile(run.dir, join('role-requests', file), {
    role,
    choice: turn.choice,
    thread: turn.thread?.id ?? null,
    prompt: turn.prompt,
  });
  run.record({type: 'turn.started', role, number, choice: turn.choice});
  tell.begin();
  const clock = stopwatch();
  async function unanswered(): Promise<RunEvent> {
    const thread = run.state.threads[role];
    const wasted = thread && (await runtime.unreported(scope, thread).catch(() => undefined));
    return {type: 'turn.finished', role, usage: null, wasted, ms: clock.elapsed()};
  }
  const outcome = await runtime
    .run(scope, turn)
    .catch(async error => {
      run.record(await unanswered());
      throw error;
    })
    .finally(clock.stop);
  if (outcome.type === 'answered') {
    const finished: RunEvent = {type: 'turn.finished', role, usage: outcome.usage, ms: clock.elapsed()};
    const {event, artifacts} = readAnswer(role, outcome.text, {
      mask: scope.mask,
      weigh: equipment?.weigh,
      tree: prepared(run.state).tree,
      ms: clock.elapsed(),
    });
    try {
      writeRunFile(run.dir, join('role-results', file), {usage: outcome.usage, ...event});
      if (artifacts) writeArtifacts(run.dir, scope.policy, role, artifacts);
    } finally {
      // Once the journal has the result, this turn is never paid for again.
      run.record(finished, event);
    }
    return undefined;
  }
  run.record(await unanswered());
  if (outcome.type === 'thread-lost') return void run.record({type: 'thread.lost', role});
  const {provider, stamp} = await runtime.account(scope);
  if (outcome.type === 'login') {
    return pauseProvider(store, {
      kind: 'login',
      provider,
      until: null,
      message: scope.mask(`${outcome.problem.message} ${outcome.problem.next}`),
      stamp,
    });
  }
  // A reset time that has already passed must not turn into a stream of calls.
  const until =
    outcome.resetsAt && outcome.resetsAt > Date.now()
      ? outcome.resetsAt
      : Date.now() + toMs(scope.policy.recovery.quota_wait);
  return pauseProvider(store, {kind: 'quota', provider, until, message: scope.mask(outcome.message)});
}

async function takePart(context: StepContext, role: Role): Promise<Pause | undefined> {
  if (role !== 'frontend-qa') return takeTurn(context, role);
  const {withBrowser} = await import('../roles/frontend.js');
  return withBrowser(context, equipment => takeTurn(context, role, equipment));
}

/** The roles of a step take their turns side by side. During the first, a gate checkout is set up for later. */
export async function takeTurns(context: StepContext, {roles}: {roles: Role[]}): Promise<void> {
  const {run, scope} = context;
  const paused = await pauseInForce(context);
  if (paused) return run.record(deferral(paused));
  const {report, task, base} = run.state;
  const shouldWarm = roles.includes('implementer') && report === null && !task.parent;
  // The gate itself reports whatever is wrong with its set-up.
  const warming = shouldWarm && base ? warmGate(scope, base).catch(() => {}) : undefined;
  const pauses = await allSettled(roles.map(role => takePart(context, role))).finally(() => warming);
  const pause = pauses.find(Boolean);
  if (pause) run.record(deferral(pause));
}
