import {createHmac} from 'node:crypto';
import {readdirSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {makeToken} from '../../src/control/api/token.js';
import {LIMITS} from '../../src/core/limits.js';
import {buildApp, ROUTES} from '../../src/http/app.js';
import {parseBody} from '../../src/http/body.js';
import {noise, TOKENS} from '../support/made-up.js';
import {apiWorld, clientOf, TOKEN} from './rig.js';

const bearer = (token: string) => ({authorization: `Bearer ${token}`});

test('every route but the webhooks needs the token', async () => {
  const {call, get} = await apiWorld();
  for (const {method, path} of [...ROUTES.filter(({isSigned}) => !isSigned), {method: 'get', path: '/nowhere'}]) {
    const {refusal, headers} = await call(method, path, {headers: {authorization: undefined}});
    expect([path, refusal, headers['www-authenticate']]).toEqual([path, '401 unauthorized', 'Bearer']);
  }
  for (const authorization of ['Bearer', `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(1)}`, `Basic ${TOKEN}`, TOKEN])
    expect((await get('/runs', {authorization})).status).toBe(401);
  expect((await get('/runs', {authorization: `bearer  ${TOKEN}`})).status).toBe(200);
});

test('a made token is kept only as a hash, and a new one ends the old one and its streams', async () => {
  const {get, home, api, control, repo} = await apiWorld({HARNESS_API_TOKEN: ' '});
  expect((await get('/runs', bearer(''))).status).toBe(401);
  const first = makeToken(home);
  expect((await get('/runs', bearer(first))).status).toBe(200);
  const files = readdirSync(home.dir, {withFileTypes: true}).filter(entry => entry.isFile());
  expect(files.filter(({name}) => readFileSync(join(home.dir, name)).includes(first))).toEqual([]);
  const {sha256} = JSON.parse(readFileSync(join(home.dir, 'api-token.json'), 'utf8'));
  expect((await get('/runs', bearer(sha256))).status).toBe(401);

  const {frames, ended} = await clientOf(api.address.url, first).stream();
  const second = makeToken(home);
  await control.act({type: 'add', task: {goal: 'Unseen', repo: repo.dir, path: ''}});
  await ended;
  expect(frames.map(({event}) => event)).toEqual(['ready']);
  expect([(await get('/runs', bearer(first))).status, (await get('/runs', bearer(second))).status]).toEqual([401, 200]);

  writeFileSync(join(home.dir, 'api-token.json'), '{"version": 1, "sha');
  expect((await get('/runs', bearer(second))).status).toBe(401);
});

test('HARNESS_API_TOKEN is the only token while it is set', async () => {
  const {get, home} = await apiWorld();
  expect((await get('/runs', bearer(makeToken(home)))).status).toBe(401);
});

test('Host and Origin are checked, even with the token', async () => {
  const {get, api, remote} = await apiWorld({}, ['hooks.example']);
  for (const host of ['localhost', 'LOCALHOST:9', '[::1]:9', '127.0.0.1', 'hooks.example', 'Hooks.Example.:443'])
    expect([host, (await get('/runs', {host})).status]).toEqual([host, 200]);
  for (const host of ['other.example', 'localhost.other.example', '127.0.0.1.other.example', '192.0.2.1'])
    expect([host, (await get('/runs', {host})).refusal]).toEqual([host, '403 host-refused']);
  for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:9', 'file://'])
    expect([origin, (await get('/runs', {origin})).refusal]).toEqual([origin, '403 origin-refused']);
  for (const origin of [api.address.url, 'https://hooks.example'])
    expect((await get('/runs', {origin})).status).toBe(200);
  expect((await get('/runs', {host: 'a b'})).body.error.code).toBe('invalid-request');

  // This app listens nowhere: it is handed its requests.
  const open = buildApp(remote, {host: '0.0.0.0', port: 0, allowHosts: []});
  const statusAt = async (host: string) => (await open.request('/runs', {headers: {host, ...bearer(TOKEN)}})).status;
  expect([await statusAt('192.0.2.1:80'), await statusAt('other.example')]).toEqual([200, 403]);
});

test('bodies are bounded in size and depth, however they are sent', async () => {
  const {post} = await apiWorld();
  const ofSize = (bytes: number) => '{"goal": "Fits"}'.padEnd(bytes);
  for (const headers of [{}, {'transfer-encoding': 'chunked'}]) {
    expect((await post('/tasks', ofSize(LIMITS.apiBodyBytes), headers)).status).toBe(202);
    expect((await post('/tasks', ofSize(LIMITS.apiBodyBytes + 1), headers)).refusal).toBe('413 too-large');
  }
  const deep = await post('/tasks', `{"goal": ${'['.repeat(200_000)}${']'.repeat(200_000)}}`);
  expect([deep.refusal, deep.body.error.message]).toEqual(['400 invalid-body', expect.stringContaining('nested')]);
  for (const body of ['{"goal":', '[]', 'null', '"x"', Buffer.from([0x7b, 0xff, 0x7d])])
    expect((await post('/tasks', body)).refusal).toBe('400 invalid-body');
  expect((await post('/tasks', '\uFEFF{"goal": "修复登录"}\r\n')).body.goal).toBe('修复登录');
});

test('any text is parsed to an object or refused as bad input', () => {
  const outcome = (text: string) => {
    try {
      return Object.getPrototypeOf(parseBody(text)) === Object.prototype;
    } catch (error) {
      return error.code === 'invalid-body';
    }
  };
  fc.assert(fc.property(fc.oneof(fc.json(), fc.string()), outcome), {seed: 1});
});

test('a refusal has a code, a cause, a next step and a fitting status, and repeats no secret', async () => {
  const {get, post, call} = await apiWorld();
  const refusals = {
    '404 no-such-route': await get('/nowhere'),
    '404 no-such-run': await get(`/runs/${TOKENS.github}`),
    '405 wrong-method': await call('DELETE', '/events'),
    '400 invalid-query': await get('/runs?buckt=ready'),
    '400 invalid-action': await post('/tasks', {goal: 'Go', priority: 101}),
    '409 no-service': await post('/service/workers', {count: 2}),
  };
  for (const [expected, {refusal, body}] of Object.entries(refusals)) {
    expect(refusal).toBe(expected);
    expect(body).toEqual({error: {code: expect.any(String), message: expect.any(String), next: expect.any(String)}});
    expect(JSON.stringify(body)).not.toContain(TOKENS.github);
  }
  expect(refusals['405 wrong-method'].headers.allow).toBe('POST, GET');
  for (const query of ['limit=0', 'limit=x', 'limit=1001', 'offset=-1', 'bucket=done', 'landed=maybe', 'repo=a&repo=b'])
    expect([query, (await get(`/runs?${query}`)).refusal]).toEqual([query, '400 invalid-query']);
});

test('a webhook is taken only with the signature of its exact bytes', async () => {
  const secret = noise(30, 'hook');
  const {post, remote} = await apiWorld({HARNESS_WEBHOOK_SECRET: secret});
  const hints = [];
  remote.hint = delivery => void hints.push(delivery);
  const signed = (body: string, key = secret) => ({
    authorization: undefined,
    'x-github-event': 'workflow_run',
    'x-github-delivery': 'd-1',
    'x-hub-signature-256': `sha256=${createHmac('sha256', key).update(body).digest('hex')}`,
  });
  const body = '{ "action": "completed",\n "name": "été" }';
  const wrong = [
    signed(body, 'another'),
    signed(JSON.stringify(JSON.parse(body))),
    {...signed(body), 'x-hub-signature-256': 'sha256=abc'},
    {...signed(body), 'x-hub-signature-256': undefined, ...bearer(TOKEN)},
  ];
  for (const headers of wrong)
    expect((await post('/webhooks/github', body, headers)).refusal).toBe('401 bad-signature');
  const nameless = {...signed(body), 'x-github-event': undefined};
  expect((await post('/webhooks/github', body, nameless)).refusal).toBe('400 invalid-webhook');
  expect(hints).toEqual([]);

  const form = new URLSearchParams({payload: body}).toString();
  expect((await post('/webhooks/github/actions', body, signed(body))).status).toBe(202);
  expect((await post('/webhooks/github', form, signed(form))).status).toBe(202);
  expect(hints).toEqual(Array(2).fill({event: 'workflow_run', delivery: 'd-1', payload: JSON.parse(body)}));

  const off = await apiWorld({HARNESS_WEBHOOK_SECRET: ''});
  expect((await off.post('/webhooks/github', body, signed(body, ''))).refusal).toBe('403 no-webhook-secret');
});
