import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {buildProgram} from '../../src/cli/program.js';
import {planned, scenario, writes} from '../support/scenario.js';

test('every command takes --json and shows examples', () => {
  for (const command of buildProgram().commands) {
    let help = '';
    command.configureOutput({writeOut: text => (help += text)}).outputHelp();
    expect(help).toMatch(/--json.*Examples:\n {2}harness /s);
  }
});

test('init finds the commands, keeps a file that exists, and can try the checks with no model', async () => {
  const {repo, model, json} = await scenario({
    files: {Makefile: 'test:\n\t@echo "2 tests failed"; exit 1\n'},
    project: null,
  });
  const file = join(repo.dir, '.agent/project.yaml');
  expect(readFileSync(file, 'utf8')).toMatch(/base_branch: main.*make test/s);

  const tried = await json('init', '--checks');
  expect(tried).toMatchObject({
    exit: 1,
    created: false,
    checks: [{ok: false, detail: expect.stringContaining('2 tests failed')}],
  });

  repo.write({'.agent/project.yaml': '# Mine\nchecks: {ok: "true"}\n'});
  expect(await json('init', '--publish', 'never')).toMatchObject({exit: 0, publish: 'never'});
  expect((await json('doctor', '--checks')).checks.at(-1)).toMatchObject({name: 'check ok', ok: true});
  expect([readFileSync(file, 'utf8'), model.calls]).toEqual(['# Mine\nchecks: {ok: "true"}\n', []]);
});

test('doctor names each problem with its next step, and --smoke takes one read-only planner turn', async () => {
  const {root, repo, model, json, start, checkout} = await scenario();
  model.says('planner', [{command: 'echo x > README.md'}, planned('Say what it sells.')]);
  const before = [checkout(), repo.git('worktree', 'list'), repo.git('for-each-ref')];

  const healthy = await json('doctor', '--smoke');
  expect(healthy).toMatchObject({exit: 0, ok: true});
  expect(healthy.checks.at(-1)).toMatchObject({name: 'smoke', detail: expect.stringContaining('220 tokens')});
  expect([checkout(), repo.git('worktree', 'list'), repo.git('for-each-ref')]).toEqual(before);
  expect((await json('status')).runs).toEqual([]);

  repo.write({'.agent/project.yaml': 'chekcs: {}\n'});
  const {code, stdout} = await start(['doctor'], {env: {CODEX_HOME: root}}).done;
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/FAIL codex.*Next: .*login.*FAIL repository.*line 1: `chekcs`/s),
  ]);
});

test('bad input exits 2, names the cause and queues nothing', async () => {
  const {home, makeRepo, harness, json} = await scenario();
  const cases = [
    [['add', '  '], /goal is empty/],
    [['add', 'x'.repeat(20_001)], /limit of 20000/],
    [['add', 'Goal', '--mode', 'slow'], /auto, fast, full, goal/],
    [['add', 'Goal', '--base', 'nowhere'], /nowhere/],
    [['add', 'Goal', '--attach', 'missing.log'], /missing\.log is not a file/],
    [['add', 'Goal', '--repo', makeRepo(undefined, 'other').dir], /harness init/],
    [['approve', 'zzz'], /No run starts with "zzz"/],
    [['service', 'begin'], /start, stop, restart, status/],
    [['stauts'], /Did you mean status/],
  ] as const;

  for (const [args, message] of cases) {
    expect(await harness(...args)).toMatchObject({code: 2, stdout: '', stderr: expect.stringMatching(message)});
  }
  expect(await json('status', 'zzz')).toEqual({
    exit: 2,
    error: {code: 'no-such-run', message: expect.any(String), next: expect.any(String)},
  });
  expect(readdirSync(home.runs)).toEqual([]);
});

test('text from a goal or an agent reaches the terminal without control sequences', async () => {
  const {model, harness, json} = await scenario();
  const nasty = 'red\u001b[31m\u001b]0;title\u0007\u009b2J\u202e';
  model.says('implementer', writes({[`docs/${nasty}.md`]: `${nasty}\n`}, {summary: nasty}));

  const outputs = [await harness('run', nasty)];
  const [{id}] = (await json('status')).runs;
  for (const command of ['status', 'why', 'tail', 'diff']) outputs.push(await harness(command, id, '--verbose'));

  for (const {stdout, stderr} of outputs)
    expect([...(stdout + stderr)].filter(char => '\u001b\u0007\u009b\u202e'.includes(char))).toEqual([]);
  expect(outputs[0].stdout).toContain('docs/red');
});
