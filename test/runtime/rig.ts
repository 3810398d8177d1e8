import {appendFileSync} from 'node:fs';
import {join} from 'node:path';
import {onTestFinished} from 'vitest';
import {overlay} from '../../src/core/overlay.js';
import {defaultPolicy, type Policy} from '../../src/core/policy.js';
import type {Scope} from '../../src/core/scope.js';
import {type Reply, type Script, startScriptedModel, writeCodexHome} from '../../src/demo/scripted-model.js';
import type {Activity, Turn} from '../../src/runtime/runtime.js';
import {runtimeFor} from '../../src/runtime/runtimes.js';
import {makeWorld} from '../support/world.js';

export const done: Reply = {json: {ok: true}};

export const schemaFor = (title: string) => ({
  title,
  type: 'object',
  additionalProperties: false,
  required: ['ok'],
  properties: {ok: {type: 'boolean'}},
});

/** A turn that makes these moves, then answers. */
export const moves =
  (...replies: Reply[]): Script =>
  call =>
    replies[call.step] ?? done;

export const policyWith = (changes: object) => overlay(defaultPolicy, changes) as Policy;

/** The real Codex binary in a linked worktree, with a scripted model. */
export async function codexRig(script: Script) {
  const world = makeWorld();
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  const codexHome = writeCodexHome(join(world.root, 'user', '.codex'), model.url);
  const repo = world.makeRepo();
  const dir = join(world.home.worktrees, 'testrun001');
  repo.git('worktree', 'add', '-q', '--detach', dir);
  const runtime = await runtimeFor('codex');
  const [activities, threads]: [Activity[], string[]] = [[], []];

  const turnOf = (turn: Partial<Turn> = {}): Turn => ({
    role: 'implementer',
    workspace: {dir, inPlace: false},
    prompt: 'Do the task.',
    images: [],
    schema: schemaFor(turn.role ?? 'implementer'),
    choice: {
      runtime: 'codex',
      profile: 'terra',
      ...defaultPolicy.runtime.codex.profiles.terra,
      reason: 'test',
      escalated: false,
    },
    onThread: id => threads.push(id),
    onActivity: activity => activities.push(activity),
    ...turn,
  });
  const run = (turn: Partial<Turn> = {}, scope: Partial<Scope> = {}) =>
    runtime.run(world.scope(repo, scope), turnOf(turn));
  /** What the model was last told by a tool. */
  const output = () => model.calls.at(-1)?.lastToolOutput ?? '';
  /** Makes the provider need a key from this variable. */
  const needKey = (name: string) => appendFileSync(join(codexHome, 'config.toml'), `env_key = "${name}"\n`);

  return {...world, model, codexHome, repo, dir, runtime, activities, threads, turnOf, run, output, needKey};
}

/** Every runtime, for the tests that hold for all of them. */
export const rigs = [['codex', codexRig]] as const;
