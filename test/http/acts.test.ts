import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {OFFERS, TASK_FIELDS} from '../../src/control/api/actions.js';
import {tend} from '../../src/engine/tend.js';
import {readRun} from '../../src/runs/run-files.js';
import {queued} from '../queue/support.js';
import {apiWorld} from './rig.js';

test("a task is queued once for its key or delivery, with the service's PATH", async () => {
  const {post, home, repo, env} = await apiWorld();
  const first = await post('/tasks', {goal: 'Fix the total', key: 'k', priority: 5});
  expect([first.status, first.body]).toMatchObject([202, {goal: 'Fix the total', repo: repo.dir, state: 'queued'}]);
  expect(readRun(home, first.body.id).state.task).toMatchObject({source: 'api', path: env.PATH, priority: 5});
  expect((await post('/tasks', {goal: 'Again', key: 'k', repo: 'SHOP'})).body.id).toBe(first.body.id);

  const delivery = {goal: 'From a tracker', source: 'webhook', externalId: 'T-1', repo: `${repo.dir}/`};
  const twice = await Promise.all([post('/events', delivery), post('/events', delivery)]);
  expect(twice[0].body.id).toBe(twice[1].body.id);
  expect((await post('/events', {...delivery, source: 'ci'})).body.id).not.toBe(twice[0].body.id);
  for (const change of [{externalId: undefined}, {source: undefined}, {source: 'cli'}, {key: 'k'}])
    expect((await post('/events', {...delivery, ...change})).refusal).toBe('400 invalid-action');
  expect(readdirSync(home.runs)).toHaveLength(3);
});

test('a caller can name only registered repositories, and learns nothing of other folders', async () => {
  const {post, makeRepo, register, root, home} = await apiWorld();
  const stranger = makeRepo(undefined, 'stranger');
  for (const repo of [stranger.dir, 'stranger', join(root, 'missing'), '.', '..', '']) {
    expect((await post('/tasks', {goal: 'Go', repo})).refusal).toBe('403 not-registered');
    expect((await post('/tasks/issue', {issue: 1, repo})).refusal).toBe('403 not-registered');
    expect((await post('/tasks/batch', {tasks: [{goal: 'Go', repo}]})).refusal).toBe('403 not-registered');
    const aliased = {repositories: {a: {path: repo}}, tasks: [{goal: 'Go'}]};
    expect((await post('/tasks/batch', aliased)).refusal).toBe('403 not-registered');
  }
  await register('other/shop');
  for (const repo of [undefined, 'shop', 7])
    expect((await post('/tasks', {goal: 'Go', repo})).refusal).toBe('400 no-repo');
  expect((await post('/tasks/batch', {tasks: [{goal: 'Go'}]})).refusal).toBe('400 no-repo');
  expect(readdirSync(home.runs)).toEqual([]);
  expect((await post('/tasks', {goal: 'Go', repo: 'other/shop'})).body.repo).toBe(join(root, 'other/shop'));
});

test("a caller cannot attach this machine's files, or choose its PATH or SSH agent", async () => {
  const {post, repo, root} = await apiWorld();
  const attachments = [join(repo.dir, 'README.md')];
  const {id} = (await post('/tasks', {goal: 'Go'})).body;
  const refused = [
    await post('/tasks', {goal: 'Go', attachments}),
    await post('/tasks', {goal: 'Go', path: root}),
    await post('/events', {goal: 'Go', source: 'ci', externalId: '1', attachments}),
    await post('/tasks/issue', {issue: 1, path: root}),
    await post(`/runs/${id}/steer`, {text: 'Read this', attachments}),
    await post(`/runs/${id}/resume`, {sshAuthSock: join(root, 'agent.sock')}),
  ];
  expect(refused.map(({refusal}) => refusal)).toEqual(Array(6).fill('403 local-only'));
  for (const body of ['{"type": "pause"}', '{"run": "other"}', '{"__proto__": {"note": "x"}}', '{"constructor": 1}'])
    expect((await post(`/runs/${id}/abort`, body)).refusal).toBe('400 invalid-action');
  expect((await post('/tasks/batch', {tasks: [{goal: 'Go', attachments}]})).refusal).toBe('400 invalid-file');
});

test('odd values are refused as bad input, and queue nothing', async () => {
  const {post, get, home} = await apiWorld();
  const odd = [
    {model: '\u0000'},
    {base: '--help'},
    {base: 'a\u0000b'},
    {after: ['\u0000']},
    {goal: ' \n'},
    {goal: 7},
    {mode: null},
  ];
  for (const fields of odd) {
    const {status} = await post('/tasks', {goal: 'Go', ...fields});
    expect([fields, status]).toEqual([fields, 'after' in fields ? 404 : 400]);
  }
  for (const run of ['%00', '%E0%A4%A', '..%2F..', '%25']) expect((await get(`/runs/${run}/events`)).status).toBe(404);
  expect(readdirSync(home.runs)).toEqual([]);
});

test('each field that the API offers has been judged safe for a caller from outside', () => {
  const offered = [TASK_FIELDS, ...OFFERS.map(({fields}) => fields)].flatMap(({properties}) => Object.keys(properties));
  // A new field that names a file, a program or a socket belongs in LOCAL_FIELDS instead.
  const safe = 'after base count externalId goal inPlace issue key log mode model note plan priority repo text tree';
  expect([...new Set(offered)].sort()).toEqual(safe.split(' '));
});

test('a batch, in YAML or JSON, is queued whole or not at all', async () => {
  const {post, home, repo} = await apiWorld();
  const yaml = `repositories:\n  shop: ${repo.dir}\ntasks:\n  - {goal: One, task_id: a}\n  - {goal: Two, repo: Shop, after: a}\n`;
  expect((await post('/tasks/batch?dryRun', yaml)).body).toMatchObject({dryRun: true, runs: [{}, {}]});
  const broken = await post('/tasks/batch', `${yaml}  - {goal: Three, after: nothing}\n`);
  expect([broken.refusal, broken.body.error.message]).toEqual(['400 unknown-after', expect.stringContaining('line 6')]);
  expect(readdirSync(home.runs)).toEqual([]);
  const {runs} = (await post('/tasks/batch', yaml)).body;
  expect(runs[1].after).toEqual([runs[0].id]);
  expect((await post('/tasks/batch', {tasks: [{goal: 'One', task_id: 'a'}]})).body.runs[0].id).toBe(runs[0].id);
});

test('actions are recorded as coming from the API, and one that does not apply is a conflict', async () => {
  const {post, get} = await apiWorld();
  const {id} = (await post('/tasks', {goal: 'Go'})).body;
  expect((await post(`/runs/${id.slice(0, 4)}/priority`, {priority: 9})).body.priority).toBe(9);
  expect((await post(`/runs/${id}/approve`)).refusal).toBe('409 not-applicable');
  expect((await post(`/runs/${id}/abort`, undefined, {'harness-actor': 'a`b`'})).refusal).toBe('400 invalid-actor');
  const aborted = await post(`/runs/${id}/abort`, undefined, {'harness-actor': 'ada'});
  expect(aborted.body).toMatchObject({state: 'aborted', error: {message: 'Aborted by api:ada.'}});
  expect((await post(`/runs/${id}/retry`)).body.state).toBe('queued');
  const {events} = (await get(`/runs/${id}/events`)).body;
  const actors = events.filter(({type}) => type === 'action.taken').map(({lines}) => lines[0].source);
  expect(actors).toEqual(['api', 'api:ada', 'api']);

  await post('/service/pause');
  expect((await get('/queue')).body.queue.pauses).toMatchObject([{message: 'Paused by api.'}]);
  expect((await post('/service/unpause')).body).toEqual({message: 'The queue goes on.'});
});

test('CI cannot bring back a run that was dismissed', async () => {
  const {post, store} = await apiWorld();
  const [id] = await queued(store, {});
  await tend(store, id, run => run.record({type: 'run.completed', commit: 'c1', landing: null}));
  await post(`/runs/${id}/dismiss`);
  expect((await post(`/runs/${id}/ci-failed`, {log: 'Red'})).refusal).toBe('409 not-applicable');
});
