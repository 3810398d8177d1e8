import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {masker} from '../../src/core/mask.js';
import {runChecksOn, runSecurityCommands} from '../../src/gates/quality.js';
import {gateWorld} from './gate-world.js';

const TOTAL = {'total.txt': '1\n', 'test.sh': '#!/bin/sh\necho run >> $NOTES/runs\ngrep -x 1 total.txt\n'};

test('a passing check runs once, on exactly the tree, with HEAD at the base and the tree staged', async () => {
  const look = 'ls -A > $NOTES/files; git status --porcelain > $NOTES/status; git rev-parse HEAD > $NOTES/head';
  const {repo, startRun, notes} = gateWorld(
    {...TOTAL, '.gitignore': '.env\nignored\n', '.worktreeinclude': '.env\n'},
    {checks: {test: './test.sh', look: `${look}; echo $HARNESS_BASE_SHA $HARNESS_RUN_ID $(cat .env) >> $NOTES/head`}},
  );
  repo.write({'.env': 'COLOUR=teal\n'});
  const run = await startRun({'new.txt': 'new\n', ignored: 'x', '.env': 'COLOUR=red\n'});

  const verdict = await run.gate();

  expect(verdict).toMatchObject({verdict: 'works', rewritten: null, tree: verdict.given, message: 'Do the task'});
  expect(notes('runs')).toHaveLength(1);
  expect(notes('files').sort()).toEqual([
    '.env',
    '.git',
    '.gitignore',
    '.worktreeinclude',
    'new.txt',
    'test.sh',
    'total.txt',
  ]);
  expect(notes('status')).toEqual(['A  new.txt']);
  expect(notes('head')).toEqual([run.base.commit, `${run.base.commit} run1 COLOUR=teal`]);
  expect(run.reports).toContain('running test: ./test.sh');
});

test('a check that the change broke fails, and the base is tried once for all runs', async () => {
  const {gate, notes} = gateWorld(TOTAL, {checks: {test: './test.sh'}});
  const first = await gate({'total.txt': '2\n'});
  expect(first).toMatchObject({verdict: 'broken', statuses: {test: 'failed'}, blockers: ['test failed']});
  expect(notes('runs')).toHaveLength(3);

  expect((await gate({'total.txt': '3\n'})).fingerprint).toBe(first.fingerprint);
  expect(notes('runs')).toHaveLength(5);
});

test('an old failure is told from a new one beside it', async () => {
  const file = (name: string, ok: boolean) => ({
    [`${name}.test.js`]: `require('node:test')('${name}', () => require('node:assert').ok(${ok}));\n`,
  });
  const {gate} = gateWorld({...file('old', false), ...file('sum', true)}, {checks: {test: 'node --test'}});
  expect((await gate(file('added', true))).statuses).toEqual({test: 'failed_on_base'});
  expect((await gate(file('sum', false))).statuses).toEqual({test: 'failed'});
});

test('a check that passes on a rerun is flaky, also when it needs an earlier build', async () => {
  const flaky = 'test -f built && { test -f $NOTES/seen || { touch $NOTES/seen; exit 1; }; }';
  const {gate} = gateWorld(TOTAL, {checks: {build: 'touch built', test: flaky}});
  expect(await gate()).toMatchObject({verdict: 'works', statuses: {build: 'passed', test: 'flaky'}});
});

test.each([
  ['leaves a file', 'test -f seen || { touch seen; exit 1; }'],
  ['fills a cache', 'test -d $XDG_CACHE_HOME || { mkdir -p $XDG_CACHE_HOME; exit 1; }'],
  ['mends the tree', 'grep -x 1 total.txt || { echo 1 > total.txt; exit 1; }'],
  ['writes to git', 'git config seen.it || { git config seen.it yes; exit 1; }'],
])('a check that %s on its first run does not pass on the second', async (_, check) => {
  const {gate} = gateWorld(TOTAL, {checks: {test: check}});
  expect((await gate({'total.txt': '2\n'})).verdict).toBe('broken');
});

test('a check that edits the tree does not prove another one for the next', async () => {
  const {gate} = gateWorld(TOTAL, {checks: {fix: 'echo 1 > total.txt', test: './test.sh'}});
  expect(await gate({'total.txt': '2\n'})).toMatchObject({statuses: {fix: 'passed', test: 'failed'}, rewritten: null});
});

test('a check that swaps the checkout for a link gets nothing written through it', async () => {
  const {gate, notes} = gateWorld(TOTAL, {
    checks: {swap: 'cd .. && mv work old && ln -s $NOTES work', test: './test.sh'},
  });
  expect((await gate()).statuses).toEqual({swap: 'passed', test: 'passed'});
  expect(notes('total.txt')).toEqual([]);
});

test('the base decides whether a check cannot run', async () => {
  const {gate} = gateWorld(TOTAL, {checks: {test: './test.sh', lint: 'no-such-linter .', log: 'touch ~/log'}});
  const verdict = await gate({'test.sh': null});
  expect(verdict).toMatchObject({
    verdict: 'unavailable',
    statuses: {test: 'failed', lint: 'cannot_run', log: 'cannot_run'},
  });
  expect(verdict.checks[1]?.problem?.message).toBe('no-such-linter was not found.');
  expect(verdict.checks[2]?.problem).toMatchObject({
    message: expect.stringMatching(/write \/.*user\/log\.$/),
    next: expect.stringContaining('`writable`'),
  });
});

test('a timeout is a failure that says so, with no rerun', async () => {
  const {gate, reports} = await gateWorld(TOTAL, {checks: {slow: {run: 'sleep 600', timeout: '1s'}}}).startRun();
  const {checks} = await gate({'total.txt': '2\n'});
  expect(checks).toMatchObject([{status: 'failed', output: expect.stringContaining('Timed out after 1s')}]);
  expect(reports.filter(line => line.includes('running'))).toHaveLength(1);
});

test('`paths` and `cwd` choose what runs and where, and no check at all is `unchecked`', async () => {
  const api = {run: 'test -f main.py', cwd: 'api', paths: ['api/**']};
  const {gate} = gateWorld({'api/main.py': '1\n'}, {checks: {api}});
  expect(await gate({'api/more.py': '2\n'})).toMatchObject({verdict: 'works'});
  expect(await gate({'web/page.js': '2\n'})).toMatchObject({verdict: 'unchecked', statuses: {api: 'skipped'}});
  expect(await gateWorld(TOTAL, {}).gate()).toMatchObject({verdict: 'unchecked', checks: []});
  await expect(gateWorld(TOTAL, {checks: {up: {run: ':', cwd: 'a/../..'}}}).gate()).rejects.toThrow('leads out');
});

test('output is masked in the result and in the log', async () => {
  const secrets = ['plum-4471-walrus'];
  const {startRun, home} = gateWorld(TOTAL, {
    checks: {'../odd name': 'printf plum-44; sleep 0.1; echo 71-walrus; exit 1'},
  });
  const {checks} = await (await startRun({'a.txt': 'a'}, {secrets, mask: masker(secrets)})).gate();
  expect(checks[0]?.output).toBe('[secret]');
  expect(checks[0]?.log).toMatch(/^checks\/\w+\/[\w-]+\.log$/);
  expect(readFileSync(join(home.runs, 'run1', checks[0]?.log as string), 'utf8')).toBe('[secret]\n');
});

test('a security command that fails is a finding of its severity', async () => {
  const security = {audit: {run: '! grep -r eval src', severity: 'medium' as const}, fine: 'true'};
  const run = await gateWorld({'src/a.js': '1\n'}, {security}).startRun();
  const {tree} = await run.edit({'src/a.js': 'eval(x)\n'});
  const {checks, findings} = await runSecurityCommands(run.scope, {...run, tree});
  expect(checks.map(check => check.status)).toEqual(['failed', 'passed']);
  expect(findings).toMatchObject([{kind: 'command', rule: 'security:audit', severity: 'medium'}]);
});

test('a trial of the base runs every check, and keeps no log', async () => {
  const checks = {test: {run: './test.sh', paths: ['none/**']}, red: 'false'};
  const {scope, base} = await gateWorld(TOTAL, {checks}).startRun();
  expect(await runChecksOn(scope, {base, tree: base.tree})).toMatchObject([
    {status: 'passed', log: null},
    {status: 'failed_on_base', log: null},
  ]);
});
