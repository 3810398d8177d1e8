import {execFileSync} from 'node:child_process';
import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {init} from '../../src/control/init/init.js';
import {wrote} from '../../src/demo/answers.js';
import {TOKENS} from '../support/made-up.js';
import {writeFiles} from '../support/world.js';
import {desk} from './desk.js';

const BARE_PULL = {title: 'Notes', body: '', draft: false, comments: [], reviews: [], threads: []};

test('under `ask` nothing leaves until a person publishes; later commits follow until that is set to `never`', async () => {
  const {run, revise, work, control, github, stateOf, repo} = await desk({publish: 'ask'});
  const {id, branch, commit} = await run();
  const {why} = await control.review(id);
  expect(why.headline).toContain('Publishing waits for your consent, so there is no pull request.');
  expect(why.choices[0].command).toBe(`harness publish ${id.slice(0, 6)}`);
  expect([github.requests, github.tipOf(branch)]).toEqual([[], '']);

  await control.act({type: 'publish', run: id});
  expect(await work(id)).toMatchObject({
    state: 'completed',
    pr: 'https://github.com/acme/shop/pull/212',
    note: 'PR #212 draft',
  });
  expect(stateOf(id).pushed).toMatchObject({commit, consent: 'tester', risk: 'low'});
  const [pull] = github.pulls;
  Object.assign(pull, {draft: false, body: `Mine\n${pull.body}\nAlso mine`.replaceAll('\n', '\r\n')});
  const revised = await revise(id, {'NOTES.md': 'More notes\n'});
  expect(pull.body).toMatch(new RegExp(`^Mine.*judged commit ${revised.commit}.*Also mine$`, 's'));
  expect([pull.draft, pull.body.includes(commit)]).toEqual([false, false]);
  expect(github.git('rev-list', `main..${branch}`).split('\n')).toEqual([revised.commit, commit]);
  expect(github.pulls).toHaveLength(1);

  await init(control.store, repo.dir, 'never');
  expect((await revise(id, {'NOTES.md': 'Private notes\n'})).note).toBe('PR #212 unpushed draft');
  await expect(control.act({type: 'publish', run: id})).rejects.toMatchObject({code: 'publish-never'});
  expect(github.tipOf(branch)).toBe(revised.commit);
});

test('the push runs no hook, sends no tag and stores no token, and what agents wrote is inert', async () => {
  const {run, github, repo, root, env} = await desk({overHttp: true});
  repo.write({'.git/hooks/pre-push': '#!/bin/sh\nexit 1\n'});
  repo.git('tag', '-a', '-m', 'Private', 'private');
  repo.git('config', 'push.followTags', 'true');
  repo.git('config', '--global', 'credential.helper', 'store');
  github.allowsDrafts = false;
  const words = 'Thanks @maria. Fixes #7, and closes: acme/shop#8';
  const {branch} = await run(undefined, {goal: '修复登录 🚀'}, wrote(words, {commit_message: `Add notes\n\n${words}`}));

  const [{title, body, base}] = github.pulls;
  expect([title, base]).toEqual(['Draft: 修复登录 🚀', 'main']);
  expect(body).toContain('A draft, because the quality gate is unchecked.');
  expect(body).toMatch(/## Goal.*NOTES.md \(\+1 −0\).*security: works.*scanned 1 changed file.*## Risk\s+low.*tokens/s);
  for (const text of [body, github.git('log', '-1', '--format=%B', branch)]) {
    expect(text).toContain('Thanks @\u200bmaria. Fixes issue #7, and closes issue: acme/shop#8');
  }
  expect(github.git('tag')).toBe('');
  const files = readdirSync(root, {recursive: true, withFileTypes: true}).filter(entry => entry.isFile());
  const holders = files.filter(({parentPath, name}) => readFileSync(join(parentPath, name)).includes(env.GITHUB_TOKEN));
  expect(holders).toEqual([]);
});

test.each([
  ['a secret that was added and then removed', {'a.md': `${TOKENS.stripe}\n`}, 'Add', /fails the secret scan.*a\.md/],
  ['a high-risk change that was undone', {'src/auth/login.js': 'allow();\n'}, 'Add', /is high risk.*src\/auth/],
  ['a secret in a commit message', {'a.md': 'A\n'}, `Use ${TOKENS.stripe}`, /secret in its message/],
])('%s, under --base, keeps the branch from being pushed', async (_name, files, message, why) => {
  const {run, github, repo, stateOf} = await desk();
  repo.commit(files, message);
  repo.commit({[Object.keys(files)[0]]: null});
  const {id, branch, state} = await run(undefined, {base: 'HEAD'});
  expect([state, github.tipOf(branch), github.pulls]).toEqual(['completed', '', []]);
  expect(stateOf(id).landing.why).toMatch(why);
  expect(stateOf(id).landing.why).not.toContain(TOKENS.stripe);
});

test("a person's own commits on the branch are scanned too, and harmless ones are sent", async () => {
  const {run, revise, github, repo, stateOf} = await desk();
  const {id, branch} = await run();
  const addCommits = (...changes) => {
    repo.git('switch', '-q', branch);
    for (const files of changes) repo.commit(files);
    repo.git('switch', '-q', 'main');
  };
  addCommits({'mine.md': 'Mine\n'});
  const {commit} = await revise(id, {'NOTES.md': 'Second\n'});
  expect(github.git('show', `${branch}:mine.md`)).toBe('Mine');

  addCommits({'key.md': TOKENS.stripe}, {'key.md': null});
  await revise(id, {'NOTES.md': 'Third\n'});
  expect(stateOf(id).landing.why).toMatch(/secret scan.*so pull request #212 does not have this commit/);
  expect(github.tipOf(branch)).toBe(commit);
});

test('a published branch takes in its base and the commits of others by merging, and is gated again', async () => {
  const {run, revise, write, work, control, github, colleague, stateOf} = await desk();
  const {id, branch, commit} = await run();
  const other = colleague('main');
  const onMain = other.commit({'main.md': 'Main\n'});
  other.git('push', '-q');
  await control.act({type: 'sync', run: id});
  await work(id);
  expect(github.git('log', '-1', '--format=%P', branch)).toBe(`${commit} ${onMain}`);

  // As "Update branch" does, with a change on the base that would be high risk if it counted as the run's.
  other.git('fetch', '-q');
  const later = other.commit({'src/auth/login.js': 'allow();\n'});
  other.git('switch', '-q', branch);
  other.git('merge', '-q', 'main');
  const theirs = other.commit({'NOTES.md': 'Theirs\n'});
  other.git('push', '-q', 'origin', 'main', branch);
  const ours = await revise(id, {'NOTES.md': 'Ours\n'});
  expect(stateOf(id).notes).toMatchObject([{kind: 'conflict'}]);
  expect(github.tipOf(branch)).toBe(theirs);

  const merged = await write(id, {'NOTES.md': 'Both\n'});
  expect(merged).toMatchObject({state: 'completed', risk: 'low', base: {commit: later}});
  expect(github.git('log', '-1', '--format=%P %T', branch)).toBe(`${ours.commit} ${theirs} ${merged.tree}`);
  expect(Object.keys(stateOf(id).verdicts)).toContain(`security:${merged.tree}`);

  other.git('pull', '-q');
  const empty = other.commit({}, 'Run CI again');
  other.git('push', '-q');
  await control.act({type: 'publish', run: id});
  expect(await work(id)).toMatchObject({state: 'completed', commit: empty});
});

test("a refused push keeps the gated commit and waits, and retry uses the caller's SSH agent", async () => {
  const {run, work, control, github, repo, root} = await desk();
  const ssh =
    '#!/bin/sh\n[ "$SSH_AUTH_SOCK" = /unlocked ] || { echo "Permission denied (publickey)." >&2; exit 255; }\n';
  writeFiles(root, {ssh: `${ssh}exec git receive-pack ${github.bare}\n`});
  repo.git('config', 'core.sshCommand', join(root, 'ssh'));
  repo.git('config', 'ssh.variant', 'simple');
  repo.git('config', 'remote.origin.pushurl', 'git@127.0.0.1:acme/shop.git');
  const {id, branch, commit, state, error} = await run();
  expect([state, error.code, repo.git('rev-parse', branch)]).toEqual(['blocked', 'push-failed', commit]);
  expect(error.message).toContain('Permission denied');

  await control.act({type: 'retry', run: id, sshAuthSock: '/unlocked'});
  expect(await work(id)).toMatchObject({state: 'completed', commit});
  expect(github.tipOf(branch)).toBe(commit);
});

test('outages and a rate limit are waited out with no try spent, and a lost answer opens no second pull request', async () => {
  const {run, work, control, github, stateOf} = await desk({overHttp: true});
  const failing = (name: string, reply: object) => request => (request.name.endsWith(name) ? reply : undefined);
  github.hooks.before = failing('git-receive-pack', {status: 503});
  const {id, ...first} = await run();
  expect(first).toMatchObject({state: 'retry_wait', worker: null, note: 'github'});
  github.hooks.before = failing('POST /repos/acme/shop/pulls', {status: 502});
  for (let outage = 0; outage < 3; outage++) await work(id);
  expect(stateOf(id).readyAt - stateOf(id).since).toBeCloseTo(120_000, -4);

  github.hooks.before = () => ({status: 403, headers: {'retry-after': '3600'}, body: {message: 'Slow down'}});
  const limited = await work(id);
  expect(limited.readyAt - limited.since).toBeCloseTo(3_600_000, -5);
  github.requests.length = 0;
  await work(id);
  expect(github.requests).toEqual([]);

  await control.act({type: 'retry', run: id});
  github.hooks.before = ({name}) => {
    // An earlier request that had seemed to fail gets there first.
    const late = {number: 300, repo: 'acme/shop', head: `acme:${first.branch}`, state: 'open', updated: 0};
    if (name === 'POST /repos/acme/shop/pulls') github.pulls.push({...late, ...BARE_PULL} as never);
    return undefined;
  };
  expect(await work(id)).toMatchObject({state: 'completed', note: 'PR #300'});
  expect([github.pulls.length, stateOf(id).failures]).toEqual([1, []]);
});

test('without a login, or on another host, the run completes locally and says why', async () => {
  const {run, github, env, repo, stateOf, root, control} = await desk();
  writeFiles(root, {'bin/gh': '#!/bin/sh\nexit 1\n'});
  Object.assign(env, {GITHUB_TOKEN: '', PATH: `${root}/bin:${env.PATH}`});
  const {id} = await run();
  expect(stateOf(id).landing.why).toMatch(/no login for github.com.*gh auth login/);
  await expect(control.act({type: 'publish', run: id})).rejects.toMatchObject({code: 'no-github'});

  env.GITHUB_TOKEN = TOKENS.github;
  repo.git('remote', 'set-url', 'origin', 'https://gitlab.example/acme/shop.git');
  repo.git('config', `url.${github.bare}.insteadOf`, 'https://gitlab.example/acme/shop.git');
  expect(stateOf((await run()).id).landing.why).toMatch(/^The remote origin is not on GitHub/);
  expect(github.requests).toEqual([]);
});

test("a fork's branch is proposed to its parent, when the checkout has that as `upstream`", async () => {
  const {run, github, repo} = await desk();
  github.repos.set('acme/shop', 'first/shop').set('first/shop', null);
  repo.git('remote', 'add', 'upstream', 'git@github.com:First/shop.git');
  const {branch, pr} = await run();
  expect(github.pulls).toMatchObject([{repo: 'first/shop', head: `acme:${branch}`}]);
  expect(pr).toContain('/first/shop/pull/');
});

function hasLfs(): boolean {
  try {
    return Boolean(execFileSync('git', ['lfs', 'version'], {stdio: 'pipe'}));
  } catch {
    return false;
  }
}

test.skipIf(!hasLfs() && !process.env.CI)('LFS objects go too, unless one holds a secret (needs git-lfs)', async () => {
  const {run, revise, github, repo, stateOf} = await desk({files: {'.gitattributes': 'big.md filter=lfs -text\n'}});
  repo.git('lfs', 'install', '--skip-repo');
  repo.git('config', 'lfs.url', `file://${github.bare}`);
  const {id, branch, commit} = await run({'big.md': 'Large\n'});
  const [, oid] = /sha256:(\w+)/.exec(github.git('show', `${branch}:big.md`));
  expect(existsSync(join(github.bare, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid))).toBe(true);

  await revise(id, {'big.md': `${TOKENS.stripe}\n`});
  await revise(id, {'big.md': 'Clean again\n'});
  expect(stateOf(id).landing.why).toMatch(/^The LFS file big.md.*holds a secret/);
  expect(github.tipOf(branch)).toBe(commit);
});
