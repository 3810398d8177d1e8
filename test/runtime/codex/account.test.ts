import {appendFileSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {defaultPolicy} from '../../../src/core/policy.js';
import {codex} from '../../../src/runtime/codex/codex.js';
import {runtimeFor} from '../../../src/runtime/runtimes.js';
import {type Files, makeWorld, writeFiles} from '../../support/world.js';
import {codexRig, moves, policyWith} from '../rig.js';

const claims = Buffer.from('{"exp":9999999999}').toString('base64url');
const tokens = {id_token: `e30.${claims}.id`, access_token: `e30.${claims}.login`, refresh_token: 'r', account_id: 'a'};
const chatgpt = {'auth.json': JSON.stringify({auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString()})};
const storedKey = {'auth.json': '{"auth_mode":"apikey","OPENAI_API_KEY":"stored-key-0123456789"}'};
const mine = {'config.toml': '\uFEFFmodel_provider = "mine"\r\n[model_providers.mine]\r\nenv_key = "MINE_KEY"\r\n'};
const keyring = {'config.toml': 'cli_auth_credentials_store = "auto"'};
const billKey = policyWith({runtime: {codex: {billing: 'api_key'}}});

function setting(files: Files, variables = {}, policy = defaultPolicy) {
  const {root, env} = makeWorld();
  writeFiles(join(root, 'codex'), files);
  return {env: {...env, CODEX_HOME: join(root, 'codex'), ...variables}, policy};
}

test.each<[string, string | undefined, Files, object]>([
  ['no login', 'codex login', {}, {}],
  ['no login', 'CODEX_API_KEY', {}, {OPENAI_API_KEY: 'k'}],
  ['API key', undefined, {}, {CODEX_API_KEY: 'k'}],
  ['API key', undefined, storedKey, {}],
  ['ChatGPT login', undefined, chatgpt, {CODEX_API_KEY: 'k'}],
  ['ChatGPT login', undefined, {'auth.json': ''}, {CODEX_API_KEY: 'k'}],
  ['provider "mine"', 'Set MINE_KEY', {...mine, ...chatgpt}, {MINE_KEY: ' '}],
  ['provider "mine"', undefined, mine, {MINE_KEY: 'k'}],
  ['provider "mine"', undefined, {...mine, '.env': 'MINE_KEY=k\n'}, {}],
  ['provider "ollama"', undefined, {'config.toml': 'model_provider = "ollama"'}, {}],
  ['no login', 'codex login', keyring, {}],
  ['API key', undefined, {...keyring, ...storedKey}, {}],
  ['ChatGPT login', undefined, {...keyring, ...chatgpt}, {CODEX_API_KEY: 'k'}],
  ['unknown', 'Correct that file', {'config.toml': 'model = '}, {}],
])('case %# is %s', async (description, next, files, variables) => {
  const problem = next ? {next: expect.stringContaining(next)} : null;
  expect(await codex.account(setting(files, variables))).toMatchObject({description, problem});
});

test('the stamp changes with the credential, and with nothing else', async () => {
  const now = setting(chatgpt);
  const stamp = async (variables = {}) => (await codex.account({...now, env: {...now.env, ...variables}})).stamp;
  const first = await stamp();
  expect(await stamp({CODEX_API_KEY: 'unused'})).toBe(first);
  writeFiles(now.env.CODEX_HOME, storedKey);
  expect(await stamp()).not.toBe(first);
  writeFiles(now.env.CODEX_HOME, mine);
  expect(await stamp({MINE_KEY: 'old'})).not.toBe(await stamp({MINE_KEY: 'new'}));
  expect((await codex.account(now)).provider).toBe('codex:mine');
});

test('a key in the environment pays in place of a ChatGPT login only when the policy says so', async () => {
  const {run, model, env, codexHome} = await codexRig(moves());
  const file = join(codexHome, 'config.toml');
  appendFileSync(file, 'requires_openai_auth = true\nenv_http_headers = {"x-team" = "TEAM"}\n');
  writeFiles(codexHome, {
    ...chatgpt,
    'config.toml': `chatgpt_base_url = "${model.url}"\n${readFileSync(file, 'utf8')}`,
  });
  const withKey = {...env, CODEX_API_KEY: 'the-key', OPENAI_API_KEY: 'another-key', TEAM: 'shop'};

  await run({}, {env: withKey});
  await run({}, {env: withKey, policy: billKey});

  expect(model.calls.map(call => call.headers)).toMatchObject([
    {authorization: `Bearer ${tokens.access_token}`, 'x-team': 'shop'},
    {authorization: 'Bearer the-key'},
  ]);
});

test("a profile's model comes from the policy, the provider's mapping or the user's own settings", async () => {
  const {profiles} = defaultPolicy.runtime.codex;
  const large = {model: 'large', effort: 'high'};
  const mapped = policyWith({runtime: {codex: {providers: {mine: {sol: large}}}}});
  const named = {'config.toml': 'model = "theirs"\nmodel_provider = "mine"'};
  expect(await codex.model(setting({'config.toml': 'model = "theirs"'}), 'luna')).toEqual({
    ...profiles.luna,
    host: 'openai.com',
  });
  const proxied = setting({'config.toml': 'openai_base_url = "http://user:word@localhost:9/v1"'});
  expect((await codex.model(proxied, 'luna')).host).toBe('localhost');
  expect(await codex.model(setting(named, {}, mapped), 'sol')).toEqual(large);
  expect(await codex.model(setting(named, {}, mapped), 'luna')).toEqual({model: null, effort: null});
  expect(await codex.model(setting(mine), 'luna')).toMatchObject(profiles.luna);
});

test('the command that opens a thread names the home that holds it', () => {
  const now = setting({});
  const home = `CODEX_HOME=${now.env.CODEX_HOME}`;
  expect(codex.resumeCommand(now, 't1')).toEqual(['env', home, expect.stringMatching(/\/codex$/), 'resume', 't1']);
});

test('an unknown runtime is bad input', async () => {
  await expect(runtimeFor('constructor')).rejects.toMatchObject({code: 'unknown-runtime', badInput: true});
});
