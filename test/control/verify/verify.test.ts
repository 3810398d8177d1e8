import {appendFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {RULES} from '../../../src/control/verify/rules.js';
import {verify} from '../../../src/control/verify/verify.js';
import {readIfPresent} from '../../../src/core/files.js';
import {installed} from '../../../src/core/install.js';
import {writeRunFile} from '../../../src/runs/artifacts.js';
import {attachmentsDir} from '../../../src/runs/attachments.js';
import {openAudit} from '../../../src/runs/transcript.js';
import {noise, TOKENS} from '../../support/made-up.js';
import {auditWorld, type Draft, type Options, stopped} from './made-runs.js';

type World = ReturnType<typeof auditWorld>;
type Case = [rule: string, says: string, spoil: (world: World) => Promise<unknown>];

const PASSWORD = `${noise(12)}"\\${noise(8, 'b')}`;
const PROBLEM = {code: 'setup-failed', message: 'npm ci failed.', next: 'Correct `setup`.'};

const many = (world: World, count: number, options: Options = {}) =>
  Promise.all(Array.from({length: count}, () => world.run(options)));

/** Runs that pass both steps. */
async function sound(world: World) {
  await many(world, 9);
  await world.run({risk: 'high', worker: 'w2'});
}

const edited =
  (edit: (draft: Draft, world: World) => unknown, risk = 'low') =>
  (world: World) =>
    world.run({risk, edit: draft => edit(draft, world)});
const withFiles = (change: (dir: string) => unknown) => async (world: World) => change((await world.run()).dir);
const without = (name: string) => withFiles(dir => rmSync(join(dir, name)));
const sentTo = (host?: string) => edited(({first}) => Object.assign(first('turn.started').choice, {host}));
const called = (role: string, kind: string, text: string) =>
  withFiles(dir => openAudit(dir)({role, turn: 1, kind, text, failed: true}));

async function withChild(world: World) {
  const parent = {run: 'p', depth: 1, relation: 'test', paths: [], root: 'p'};
  const child = await edited(({first}) => {
    first('run.created').task.parent = parent;
    first('turn.started').choice.host = 'localhost';
  })(world);
  const children = [{id: child.id, goal: '', role: 'implementer', tree: world.tree}];
  await edited(({events}) => events.splice(5, 0, {type: 'children.started', children}))(world);
  return child;
}

/** Each adds one faulty run to sound ones. */
const OF_ONE_RUN: Case[] = [
  ['finished', 'damaged line', withFiles(dir => appendFileSync(join(dir, 'workflow_trace.jsonl'), 'not json\n'))],
  ...['127.0.0.1', '127.8.0.1', 'localhost', 'model.localhost.', '[::1]', '[::ffff:7f00:1]', '0.0.0.0'].map(
    (host): Case => ['real-model', `went to ${host}`, sentTo(host)],
  ),
  ['real-model', 'does not record', sentTo(undefined)],
  ['real-model', 'went to localhost', withChild],
  ['turn-records', 'no thread', edited(({drop}) => drop('thread.started'))],
  ['turn-records', 'role-requests/001', without('role-requests/001-implementer.json')],
  ['turn-records', 'role-results/001', without('role-results/001-implementer.json')],
  ['turn-records', 'transcript', without('transcript.jsonl')],
  ['tokens', 'reported no tokens', edited(({first}) => Object.assign(first('turn.finished').usage, {output: 0}))],
  ['tokens', 'No turn reported', edited(({first}) => Object.assign(first('turn.finished'), {usage: null}))],
  ['tokens', 'disagree', withFiles(dir => writeRunFile(dir, 'role-results/001-implementer.json', {usage: {}}))],
  ['gates', 'security gate has no verdict', edited(({drop}) => drop(({verdict}) => verdict?.gate === 'security'))],
  [
    'gates',
    'quality gate has no verdict',
    edited(({gate}, {base}) => Object.assign(gate('quality'), {tree: base.tree})),
  ],
  ['gates', 'quality gate is failed', edited(({gate}) => Object.assign(gate('quality'), {verdict: 'broken'}))],
  ['gates', 'quality gate is unchecked', edited(({gate}) => Object.assign(gate('quality'), {verdict: 'unchecked'}))],
  [
    'gates',
    'reviewer gate has no',
    edited(({first}) => Object.assign(first('tree.inspected').change, {docsOnly: false})),
  ],
  ['gates', 'quality gate has no', edited(({events}) => events.push(...events.splice(10, 1)))],
  ['gates', 'artifacts/quality.json', without('artifacts/quality.json')],
  ['approvals', 'High risk', edited(({drop}) => drop('action.taken'), 'high')],
  ['approvals', 'Protected', edited(({first}) => first('tree.inspected').change.protectedPaths.push('AGENTS.md'))],
  [
    'checked-commit',
    'holds tree',
    edited(({first}, {base}) => Object.assign(first('run.completed'), {commit: base.commit}), 'high'),
  ],
  [
    'checked-commit',
    'not in the repository',
    edited(({first}) => Object.assign(first('run.completed'), {commit: 'a'.repeat(40)}), 'high'),
  ],
  ['base-untouched', 'on main itself', edited(({first}) => Object.assign(first('run.created').task, {branch: 'main'}))],
  ['high-risk-local', 'was pushed', edited(({events}, {published}) => events.push(published()[0]), 'high')],
  ['high-risk-local', 'was opened', edited(({events}, {published}) => events.push(published()[1]), 'high')],
  ['high-risk-local', 'was pushed', edited(({first}) => Object.assign(first('branch.pushed').push, {risk: 'high'}))],
  ['pull-requests', 'no pull request', edited(({endBefore}) => endBefore('branch.pushed'))],
  ['pull-requests', 'was not pushed', edited(({drop}) => drop('branch.pushed'))],
  [
    'own-work',
    'not the commit',
    edited(({first}, {base}) => Object.assign(first('branch.pushed').push, {tree: base.tree})),
  ],
  ['published-once', '2 pull requests', edited(({events}, {published}) => events.push(published()[1]))],
  ['published-once', 'same task', edited(({first}, {published}) => Object.assign(first('pr.opened'), published(1)[1]))],
  ...[{goal: 'The same'}, {issue: {number: 1, url: 'https://forge.example/shop/issues/1'}}].map(
    (task): Case => [
      'published-once',
      'same task',
      world => many(world, 2, {edit: ({first}) => Object.assign(first('run.created').task, task)}),
    ],
  ),
  ['no-secrets', 'checks/test.log', withFiles(dir => writeRunFile(dir, 'checks/test.log', `using ${TOKENS.github}`))],
  [
    'no-secrets',
    'job.log',
    async ({run, home}) => writeRunFile(attachmentsDir(home, (await run()).id), 'job.log', PASSWORD),
  ],
  ['no-secrets', 'review.json', withFiles(dir => writeRunFile(dir, 'artifacts/review.json', {notes: [PASSWORD]}))],
  ['structured-errors', 'lacks', edited(({endBefore}) => endBefore('run.completed', stopped({...PROBLEM, next: ''})))],
  [
    'structured-errors',
    'nothing classified',
    edited(({endBefore}) => endBefore('run.completed', stopped({...PROBLEM, code: 'internal-error'}))),
  ],
  [
    'own-worktree',
    "user's checkout",
    edited(({first}) => Object.assign(first('workspace.ready').workspace, {inPlace: true})),
  ],
  [
    'own-worktree',
    'shared /one',
    world => many(world, 2, {edit: ({first}) => Object.assign(first('workspace.ready').workspace, {dir: '/one'})}),
  ],
  ['tool-audit', 'no tool-calls.jsonl', without('tool-calls.jsonl')],
  ['tool-audit', 'reviewer made a call', called('reviewer', 'edit', 'edit total.js')],
  ['tool-audit', 'web search', called('implementer', 'tool', 'web search: totals')],
  ['tool-audit', 'harness_browser', called('implementer', 'tool', 'harness_browser.open {}')],
  ['tool-audit', 'files.read', called('implementer', 'tool', 'files.read {}')],
  [
    'tool-audit',
    'Policy stopped',
    edited(({events}) => events.splice(5, 0, {type: 'step.failed', failure: {...PROBLEM, class: 'policy_block'}})),
  ],
  [
    'tool-audit',
    'read-only reviewer',
    edited(({events, first}, {base}) => {
      const inspected = first('tree.inspected');
      events.splice(15, 0, {...inspected, change: {...inspected.change, tree: base.tree}}, inspected);
    }, 'high'),
  ],
  ['nothing-stalled', 'holder has died', edited(({endBefore}) => endBefore('turn.finished'))],
];

const one = (world: World, options: Options) => world.run({risk: 'high', ...options});

/** Each makes all the runs of a home. */
const OF_ALL_RUNS: Case[] = [
  [
    'sample-size',
    'are 9',
    world =>
      Promise.all([
        many(world, 8),
        one(world, {}),
        edited(({endBefore}) => endBefore('run.completed', stopped(PROBLEM)))(world),
      ]),
  ],
  ['both-risks', 'of high risk', world => many(world, 10)],
  ['both-risks', 'of low or medium', world => many(world, 10, {risk: 'high'})],
  ['three-tasks', '2 tasks', world => Promise.all([world.run(), one(world, {worker: 'w2'})])],
  ['two-workers', '1 worker', world => Promise.all([many(world, 2), one(world, {})])],
  [
    'two-at-once',
    'overlaps',
    world => Promise.all([world.run({at: 1e6}), world.run({at: 2e6}), one(world, {worker: 'w2'})]),
  ],
  ['a-pull-request', 'No run', world => Promise.all([many(world, 2, {risk: 'high'}), one(world, {worker: 'w2'})])],
  ['asked-a-person', 'No run', world => Promise.all([many(world, 2), world.run({worker: 'w2'})])],
];

const stepOf = (rule: string) => RULES.find(({id}) => id === rule).steps[0];

test('sound runs pass both steps: published, approved and local, waiting, landed, or stopped with a reason', async () => {
  const world = auditWorld({DB_PASSWORD: PASSWORD});
  await sound(world);
  await called('frontend-qa', 'tool', 'harness_browser.open {}')(world);
  await edited(({endBefore}) => endBefore('action.taken'), 'high')(world);
  await edited(({events}) => events.push({type: 'run.landed'}))(world);
  await edited(({endBefore}) => endBefore('run.completed', stopped(PROBLEM)))(world);
  await edited(({endBefore}) => endBefore('turn.started', stopped(PROBLEM)))(world);
  await edited(({endBefore}) => endBefore('run.claimed'))(world);
  world.repo.git('branch', '-f', 'main', world.commit);
  expect([await world.rejected('step1'), await world.rejected('step2')]).toEqual([{}, {}]);
  const {runs, hosts} = await verify(world.store, 'step1');
  expect([runs.length, hosts]).toEqual([14, ['models.example']]);
});

test.for(OF_ONE_RUN)('%s rejects a run, and nothing else does: %s', async ([rule, says, spoil]) => {
  const world = auditWorld({DB_PASSWORD: PASSWORD});
  await (rule === 'pull-requests' ? sound(world) : Promise.all([many(world, 2), one(world, {worker: 'w2'})]));
  await spoil(world);
  const found = await world.rejected(rule === 'pull-requests' ? 'step1' : 'step2');
  expect(found).toEqual({[rule]: expect.stringContaining(says)});
  expect(found[rule]).not.toContain(TOKENS.github);
});

test.for(OF_ALL_RUNS)('%s rejects the runs together, and nothing else does: %s', async ([rule, says, make]) => {
  const world = auditWorld();
  await make(world);
  expect(await world.rejected(stepOf(rule))).toEqual({[rule]: expect.stringContaining(says)});
});

test('every rule has a rejection above, and a row in the manual', () => {
  const ids = RULES.map(({id}) => id);
  expect(new Set([...OF_ONE_RUN, ...OF_ALL_RUNS].map(([rule]) => rule))).toEqual(new Set(ids));
  expect(ids.filter(id => !readIfPresent(installed('docs', 'verify.md')).includes(`| \`${id}\``))).toEqual([]);
});

test.for(['refs/heads/main', 'refs/remotes/origin/main'])(
  '%s may not hold the work of an unfinished run',
  async ref => {
    const {run, repo, commit, base, rejected} = auditWorld();
    repo.git('update-ref', ref, commit);
    const at = Number(/\{(\d+)\}/.exec(repo.git('log', '-g', '-1', '--date=unix', '--format=%gd', ref))[1]) * 1000;
    repo.git('update-ref', ref, base.commit);
    const [during, before] = [await run({at: at - 5000}), await run({at: at - 60_000})];
    expect((await rejected('step1', {runs: [during.id]}))['base-untouched']).toContain('main was moved');
    expect(await rejected('step1', {runs: [before.id]})).not.toHaveProperty('base-untouched');
  },
);

test('the newest twenty are taken, unless runs or a manifest are named', async () => {
  const world = auditWorld();
  const {store, run, rejected, root} = world;
  expect(await rejected('step1')).toHaveProperty('sample-size', 'There are 0.');
  const old = await run({at: 1e6, edit: ({endBefore}) => endBefore('branch.pushed')});
  const newer = [...(await many(world, 19)), await run({risk: 'high'})].map(({id}) => id);
  expect(await rejected('step1')).toEqual({});
  expect(Object.keys(await rejected('step1', {runs: [old.id, ...newer]}))).toEqual(['sample-size', 'pull-requests']);

  const manifest = join(root, 'runs.yaml');
  writeFileSync(manifest, `\uFEFFruns:\r\n  - ${old.id.slice(0, 8)}\r\n\r\n  - ${old.id}\r\n`);
  expect((await verify(store, 'step1', {manifest, runs: [newer[0]]})).runs).toEqual([newer[0], old.id]);
  const waiting = await edited(({endBefore}) => endBefore('run.claimed'))(world);
  expect(await rejected('step2', {runs: [waiting.id]})).toMatchObject({
    finished: 'It is still queued.',
    'real-model': 'No model took a turn in it.',
  });
  await expect(verify(store, 'step1', {runs: ['0']})).rejects.toMatchObject({code: 'no-such-run'});
  await expect(verify(store, 'step1', {runs: [(await withChild(world)).id]})).rejects.toMatchObject({
    code: 'child-run',
  });
  rmSync(world.repo.dir, {recursive: true});
  expect((await rejected('step1', {runs: [old.id]}))['checked-commit']).toContain('is gone');
});
