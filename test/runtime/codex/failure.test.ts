import {expect, test} from 'vitest';
import {masker} from '../../../src/core/mask.js';
import type {Reply} from '../../../src/demo/scripted-model.js';
import {writeFiles} from '../../support/world.js';
import {codexRig, moves} from '../rig.js';

const refusal = (status: number, error: object, headers = {}): Reply => ({status, body: {error}, headers});
const failedStream = (code: string, message: string): Reply => ({
  status: 200,
  body: `data: ${JSON.stringify({type: 'response.failed', response: {id: 'r', error: {code, message}}})}\n\n`,
});
const secondsFromNow = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;

test.each([
  ['plus', 600],
  ['pro', 3 * 86_400],
])('a usage limit on the %s plan ends with the minute that it names, in any time zone', async (plan_type, wait) => {
  const resets_at = secondsFromNow(wait);
  const {run, env} = await codexRig(() => refusal(429, {type: 'usage_limit_reached', plan_type, resets_at}));
  expect(await run({}, {env: {...env, TZ: 'Asia/Kathmandu'}})).toEqual({
    type: 'quota',
    message: expect.stringMatching(/^You.ve hit your usage limit\.\D*$/),
    resetsAt: (Math.floor(resets_at / 60) + 1) * 60_000,
  });
});

test('a usage limit ends at the second when the headers tell it', async () => {
  const resets_at = secondsFromNow(600);
  const window = (name: string, at: number) => ({
    [`x-codex-${name}-used-percent`]: '100',
    [`x-codex-${name}-reset-at`]: String(at),
  });
  const headers = {...window('primary', resets_at), ...window('secondary', resets_at + 86_400)};
  const {run} = await codexRig(() => refusal(429, {type: 'usage_limit_reached', resets_at}, headers));
  expect(await run()).toMatchObject({type: 'quota', resetsAt: resets_at * 1000});
});

test.each([
  refusal(429, {type: 'usage_limit_reached'}),
  refusal(429, {type: 'insufficient_quota', code: 'insufficient_quota'}),
  failedStream('insufficient_quota', 'No credit.'),
  refusal(402, {message: 'Insufficient credits'}),
])('a limit with no reset time is still a limit: $body', async reply => {
  const {run} = await codexRig(() => reply);
  expect(await run()).toMatchObject({type: 'quota', resetsAt: undefined});
});

test('a refused key names its variable, and not its value', async () => {
  const {run, env, needKey} = await codexRig(() => refusal(401, {message: 'Incorrect key: private-key'}));
  needKey('MINE_KEY');
  const outcome = await run({}, {env: {...env, MINE_KEY: 'private-key'}, mask: masker([])});
  expect(outcome).toMatchObject({type: 'login', problem: {next: expect.stringContaining('Set MINE_KEY')}});
  expect(JSON.stringify(outcome)).not.toContain('private-key');
});

test('a missing key stops before any request', async () => {
  const {run, model, needKey} = await codexRig(moves());
  needKey('MINE_KEY');
  expect(await run()).toMatchObject({
    type: 'login',
    problem: {message: expect.stringContaining('MINE_KEY is not set')},
  });
  expect(model.calls).toEqual([]);
});

test.each<[string, string, Reply]>([
  ['model-unavailable', 'transient', refusal(429, {message: 'Slow down'})],
  ['model-unavailable', 'transient', refusal(500, {message: 'Oops'})],
  ['model-unavailable', 'transient', refusal(502, {message: 'The model backend was not found'})],
  ['model-unavailable', 'transient', refusal(503, {code: 'server_is_overloaded'})],
  ['model-unavailable', 'transient', {status: 200, body: ''}],
  ['model-unavailable', 'transient', failedStream('rate_limit_exceeded', 'Too many tokens per minute.')],
  ['model-unavailable', 'transient', failedStream('server_error', 'An error occurred.')],
  [
    'model-unknown',
    'unrecoverable',
    refusal(400, {code: 'model_not_found', message: "The requested model 'x' does not exist."}),
  ],
  ['model-unknown', 'unrecoverable', refusal(404, {message: 'The model `x` does not exist'})],
  [
    'model-unknown',
    'unrecoverable',
    {status: 400, body: {detail: "The 'x' model is not supported with this account."}},
  ],
  ['context-full', 'unrecoverable', refusal(400, {code: 'context_length_exceeded', message: 'Too long'})],
  ['context-full', 'unrecoverable', failedStream('context_length_exceeded', 'Too long')],
  ['model-refused', 'unrecoverable', refusal(400, {message: 'Unsupported parameter'})],
  ['model-refused', 'unrecoverable', refusal(403, {message: 'Region not supported'})],
])('%s is %s: %j', async (code, kind, reply) => {
  const {run} = await codexRig(() => reply);
  await expect(run()).rejects.toMatchObject({code, class: kind, next: expect.stringMatching(/\w/)});
});

test('a provider that is down is transient', async () => {
  const {run, model} = await codexRig(moves());
  await model.close();
  await expect(run()).rejects.toMatchObject({code: 'model-unavailable', class: 'transient'});
});

test('a prompt past what Codex takes is not tried again', async () => {
  const {run} = await codexRig(moves());
  await expect(run({prompt: 'x'.repeat(2_000_000)})).rejects.toMatchObject({code: 'context-full'});
});

test.each(['model = 3', 'model_provider = "nowhere"', 'profile = "old"', 'key = "private-key'])(
  'a config.toml with %s is named',
  async line => {
    const {run, codexHome} = await codexRig(moves());
    writeFiles(codexHome, {
      'config.toml': line.startsWith('model_provider') ? line : `${line}\nmodel_provider = "nowhere"`,
    });
    const error = await run().catch(error => error);
    expect(error).toMatchObject({code: 'codex-config', class: 'unrecoverable'});
    expect(error.message).toContain(`${codexHome}/config.toml`);
    expect(error.message).not.toContain('private-key');
  },
);
