import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {installed} from '../../src/core/install.js';
import {setUpWorkspace, tearDown} from '../../src/gates/setup.js';
import {createWorkspace} from '../../src/git/workspace.js';
import {gateWorld} from './gate-world.js';

const FILES = {'deps.lock': 'one\n', 'install.sh': 'true\n', 'a.txt': 'a\n'};

test('set-up runs again only when a lock file or its own script changes, and then without tokens', async () => {
  const setup = 'sh install.sh; echo "token=$NPM_TOKEN" | tee -a $NOTES/setups';
  const {env, home, startRun, notes} = gateWorld(FILES, {setup, setup_env: ['NPM_TOKEN']});
  env.NPM_TOKEN = 'plum-4471-walrus';
  const {scope, workspace, edit} = await startRun();

  let key = await setUpWorkspace(scope, workspace, await edit(), null);
  expect(readFileSync(join(home.runs, 'run1/checks/workspace/setup.log'), 'utf8')).toBe('token=[secret]\n');
  for (const change of [{'a.txt': 'b\n'}, {'deps.lock': 'two\n'}, {'install.sh': ':\n'}] as Record<string, string>[]) {
    key = await setUpWorkspace(scope, workspace, await edit(change), key);
  }

  expect(notes('setups')).toEqual(['token=plum-4471-walrus', 'token=', 'token=']);
});

test("a `prepare` script can write git settings and hooks, and the user's repository gets none", async () => {
  const setup =
    'git config core.hooksPath .hooks && touch $(git rev-parse --git-dir)/hooks/pre-push && git diff --quiet HEAD';
  const {repo, repoAt, startRun} = gateWorld(FILES, {setup});
  const {scope, workspace, edit} = await startRun();

  await setUpWorkspace(scope, workspace, await edit(), null);

  expect(repo.git('config', '--list')).not.toContain('hookspath');
  expect(existsSync(join(repo.dir, '.git/hooks/pre-push'))).toBe(false);
  expect(repoAt(workspace.dir).git('rev-parse', '--absolute-git-dir')).toBe(workspace.gitDir);
});

test('in place, too, `git config` works and changes nothing', async () => {
  const {repo, scope: scopeOf, project, startRun} = gateWorld(FILES, {setup: 'git config core.hooksPath .hooks'});
  const {base} = await startRun();
  const scope = scopeOf(repo, {project});
  const workspace = await createWorkspace(scope, base.commit, {inPlace: true, branch: 'agent/here'});
  await setUpWorkspace(scope, workspace, {tree: base.tree, head: base.commit}, null);
  expect(repo.git('config', '--list')).not.toContain('hookspath');
});

test.each([
  ['echo lock is stale; exit 3', 'lock is stale', 'doctor --checks'],
  ['no-such-installer', 'no-such-installer was not found', 'PATH'],
  ['mkdir ~/.m2', 'does not let commands write', '`writable`'],
])('a failed set-up names its cause: %s', async (setup, cause, next) => {
  const {scope, workspace, edit} = await gateWorld(FILES, {setup}).startRun();
  await expect(setUpWorkspace(scope, workspace, await edit(), null)).rejects.toMatchObject({
    code: 'setup-failed',
    message: expect.stringContaining(cause),
    next: expect.stringContaining(next),
  });
});

const SERVICE = {
  setup: 'mkdir $NOTES/db-$HARNESS_RUN_ID && echo $PORT > $NOTES/db-$HARNESS_RUN_ID/port',
  teardown: 'rm -rf $NOTES/db-$HARNESS_RUN_ID',
};

test('what set-up starts is there for the agent and for each gate, and gone at the end', async () => {
  const checks = {test: 'grep -x $PORT $NOTES/db-$HARNESS_RUN_ID/port'};
  const {startRun, notes, notesDir} = gateWorld(FILES, {...SERVICE, checks});
  const {scope, workspace, edit, gate} = await startRun({'a.txt': 'b\n'});
  let key: string | null = null;

  for (const _round of [1, 2]) {
    key = await setUpWorkspace(scope, workspace, await edit(), key);
    expect(notes('db-run1/port')).toHaveLength(1);
    expect((await gate()).verdict).toBe('works');
    expect(['db-run1', 'db-run1_gate'].filter(name => existsSync(join(notesDir, name)))).toEqual([]);
  }
  await setUpWorkspace(scope, workspace, await edit(), key);
  rmSync(workspace.dir, {recursive: true});
  await tearDown({...scope, signal: AbortSignal.abort()}, workspace);

  expect(existsSync(join(notesDir, 'db-run1'))).toBe(false);
});

test('an abort during a check ends it, and tears down', async () => {
  const {startRun, notes} = gateWorld(FILES, {...SERVICE, checks: {test: 'echo in > $NOTES/started; sleep 600'}});
  const abort = new AbortController();
  const gating = (await startRun({'a.txt': 'b\n'}, {signal: abort.signal})).gate();
  await vi.waitFor(() => expect(notes('started')).toEqual(['in']), 100_000);
  abort.abort(new Error('aborted'));

  await expect(gating).rejects.toThrow('aborted');
  expect(notes('db-run1/port')).toEqual([]);
});

test('a gate that is killed during a check can be run again, on clean files and services', async () => {
  const first = 'touch $NOTES/seen; echo x > a.txt; echo in > $NOTES/started; sleep 600';
  const checks = {test: `if test -f $NOTES/seen; then grep b a.txt; else ${first}; fi`};
  const {root, env, startRun, notes} = gateWorld(FILES, {...SERVICE, checks});
  const {scope, workspace, base, edit, gate} = await startRun({'a.txt': 'b\n'});
  const subject = {workspace, base, tree: (await edit()).tree, message: 'Do the task'};
  writeFileSync(
    join(root, 'gate.mts'),
    `import {runQuality} from '${installed('src/gates/quality.ts')}';
    const scope = {...${JSON.stringify(scope)}, mask: String, report() {}, signal: new AbortController().signal};
    await runQuality(scope, ${JSON.stringify(subject)});`,
  );
  const service = spawn(process.execPath, ['--import', 'tsx', join(root, 'gate.mts')], {env, stdio: 'ignore'});
  onTestFinished(() => void service.kill('SIGKILL'));
  await vi.waitFor(() => expect(notes('started')).toEqual(['in']), 100_000);
  service.kill('SIGKILL');
  await once(service, 'exit');

  expect((await gate()).statuses).toEqual({test: 'passed'});
  expect(notes('db-run1/port')).toEqual([]);
});
