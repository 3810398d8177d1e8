import {readdirSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test, vi} from 'vitest';
import {defaultPolicy} from '../../src/core/policy.js';
import {warmGate} from '../../src/gates/setup.js';
import {gateWorld} from './gate-world.js';

const FILES = {'deps.lock': 'one\n', 'test.sh': 'true\n', '.gitignore': 'node_modules\ndist\n'};
const INSTALL =
  'mkdir -p node_modules/dep $npm_config_cache && cat deps.lock | tee -a $NOTES/setups $npm_config_cache/dep > node_modules/dep/code';
const project = {setup: INSTALL, checks: {test: 'sh test.sh'}};
const LIST = 'find . $npm_config_cache -name .git -prune -o -type f -exec grep -H "" {} + | sort';

test('a set-up of the base serves later runs, also after the base has moved', async () => {
  const {repo, startRun, gate, notes} = gateWorld(FILES, project);
  const first = await startRun({'test.sh': 'grep one node_modules/dep/code\n'});
  const [, verdict] = await Promise.all([warmGate(first.scope, first.base), first.gate()]);
  repo.commit({'more.txt': 'more\n'});

  expect([verdict.verdict, (await gate({'test.sh': 'grep one node_modules/dep/code\n'})).verdict]).toEqual([
    'works',
    'works',
  ]);
  expect(notes('setups')).toEqual(['one']);

  repo.commit({'deps.lock': 'two\n'});
  expect((await gate({'test.sh': 'grep two node_modules/dep/code\n'})).verdict).toBe('works');
  expect(notes('setups')).toEqual(['one', 'two']);
});

test.each([
  ['edits a package and keeps its size and time', 'f=node_modules/dep/code; cp -p $f t; echo six > $f; touch -r t $f'],
  ['removes a package', 'rm -r node_modules'],
  ['renames a folder', 'mv node_modules/dep node_modules/other'],
  ['adds files', 'echo x > node_modules/dep/new; mkdir dist; echo x > dist/new; echo x > untracked'],
  ['poisons the cache', 'echo six > $npm_config_cache/dep; echo x > $npm_config_cache/new'],
  ['edits a tracked file', 'echo six > deps.lock'],
  ['locks folders', 'mkdir -p left/in; echo x > left/in/f; chmod 0 left/in left node_modules/dep'],
  [
    'makes links',
    'rm -r node_modules/dep $npm_config_cache; ln -s $NOTES node_modules/dep; ln -s $NOTES $npm_config_cache',
  ],
])('the next run sees nothing of a check that %s', async (_, script) => {
  const {gate, notes} = gateWorld({...FILES, 'list.sh': LIST}, project);
  await gate({'test.sh': 'sh list.sh >> $NOTES/$HARNESS_RUN_ID\n'});
  expect((await gate({'test.sh': script})).verdict).toBe('works');
  await gate({'test.sh': 'sh list.sh >> $NOTES/$HARNESS_RUN_ID\n'});

  expect(notes('run1')).toContain('./node_modules/dep/code:one');
  expect(notes('run3')).toEqual(notes('run1'));
  expect([notes('setups'), notes('code'), notes('dep')]).toEqual([['one'], [], []]);
});

test('a tree with a link where set-up has a folder gets nothing written through it', async () => {
  const {startRun, notesDir} = gateWorld({...FILES, '.gitignore': ''}, project);
  const run = await startRun();
  symlinkSync(notesDir, join(run.workspace.dir, 'node_modules'));
  await run.gate();
  expect(readdirSync(notesDir)).toEqual(['setups']);
});

test("a set-up of a run's own tree serves only that run, and gets no token", async () => {
  const setup = `${INSTALL}; echo "token=$NPM_TOKEN" >> $NOTES/tokens`;
  const {env, gate, notes} = gateWorld(FILES, {
    setup,
    setup_env: ['NPM_TOKEN'],
    checks: {test: 'sh test.sh && test -z "$NPM_TOKEN"'},
  });
  env.NPM_TOKEN = 'plum';

  expect((await gate({'deps.lock': 'two\n', 'test.sh': 'grep two node_modules/dep/code'})).verdict).toBe('works');
  expect((await gate({'test.sh': 'grep one node_modules/dep/code && ! grep two $npm_config_cache/dep'})).verdict).toBe(
    'works',
  );
  expect(notes('setups')).toEqual(['one', 'two']);
  expect(notes('tokens')).toEqual(['token=plum', 'token=']);
});

test("a set-up of another run's branch is not used for the base branch", async () => {
  const {repo, gate, notes} = gateWorld(FILES, project);
  repo.git('checkout', '-q', '--detach');
  repo.commit({'theirs.txt': 'x\n'});
  await gate();
  repo.git('checkout', '-q', 'main');
  await gate();
  expect(notes('setups')).toHaveLength(2);
});

test.each([
  ['builds', 'mkdir dist; sed s/^/built-/ src/* > dist/out', 'grep built-new dist/out'],
  ['copies', 'mkdir node_modules; cp -R src node_modules/lib', 'grep new node_modules/lib/a.txt'],
])("when set-up %s the source, the checks see this tree's", async (_, setup, check) => {
  const {gate} = gateWorld({...FILES, 'src/a.txt': 'old\n'}, {setup, checks: {test: check}});
  expect((await gate({'src/a.txt': 'new\n'})).verdict).toBe('works');
  expect((await gate()).verdict).toBe('broken');
});

test('a set-up that fails is the fault of the change only if it works on the base', async () => {
  const settings = {...project, setup: 'grep -x one deps.lock || { echo bad lock; exit 1; }'};
  expect((await gateWorld(FILES, settings).gate({'deps.lock': 'two\n'})).checks).toMatchObject([
    {name: 'setup', status: 'failed', output: 'bad lock'},
    {name: 'test', status: 'skipped'},
  ]);

  const broken = gateWorld({...FILES, 'deps.lock': 'two\n'}, settings);
  expect(await broken.gate()).toMatchObject({verdict: 'unavailable', blockers: [expect.stringContaining('bad lock')]});
  expect((await broken.gate({'deps.lock': 'one\n'})).verdict).toBe('works');
});

test('a slot whose record or files are damaged is made again', async () => {
  const {home, gate} = gateWorld(FILES, {...project, checks: {test: 'grep one node_modules/dep/code'}});
  await gate();
  const [pool] = readdirSync(join(home.dir, 'gates')).filter(name => name.startsWith('shop'));
  const slot = join(home.dir, 'gates', pool as string, '0');
  for (const damage of [
    () => writeFileSync(join(slot, 'slot.json'), '{"version": 1, "surv'),
    () => rmSync(join(slot, 'box'), {recursive: true}),
    () => ['saved', 'box'].map(name => rmSync(join(slot, name), {recursive: true})),
  ]) {
    damage();
    expect((await gate()).verdict).toBe('works');
  }
});

const WAITS = 'echo in >> $NOTES/order; until test -f $NOTES/go; do sleep 0.05; done; echo out >> $NOTES/order';
const oneSuite = {policy: {...defaultPolicy, service: {...defaultPolicy.service, max_suites: 1}}};

test.each([
  ['another exclusive check', {run: WAITS, exclusive: true}, {}],
  ['other checks to finish', WAITS, oneSuite],
])('a run waits for %s', async (what, check, more) => {
  const {startRun, notes, notesDir} = gateWorld(FILES, {checks: {test: check}});
  const runs = [await startRun({a: 'a'}, more), await startRun({b: 'b'}, more)];
  const verdicts = Promise.all(runs.map(run => run.gate()));
  await vi.waitFor(() => expect(runs.flatMap(run => run.reports)).toContain(`waiting for ${what}`), 100_000);
  writeFileSync(join(notesDir, 'go'), '');

  expect((await verdicts).map(({verdict}) => verdict)).toEqual(['works', 'works']);
  expect(notes('order')).toEqual(['in', 'out', 'in', 'out']);
});

test('runs check side by side, each on its own tree and ports', async () => {
  const meet =
    'echo $PORT >> $NOTES/ports; until [ $(wc -l < $NOTES/ports) = 3 ]; do sleep 0.05; done; test -f $HARNESS_RUN_ID';
  const {startRun, notes} = gateWorld(FILES, {checks: {test: meet}});
  const runs = [await startRun({run1: 'x'}), await startRun({run2: 'x'}), await startRun({run3: 'x'})];
  expect((await Promise.all(runs.map(run => run.gate()))).map(({verdict}) => verdict)).toEqual(Array(3).fill('works'));
  expect(new Set(notes('ports')).size).toBe(3);
});
