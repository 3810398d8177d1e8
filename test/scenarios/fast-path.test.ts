import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {judged, SHOP, scenario, writes} from '../support/scenario.js';

test('a code task takes two turns and a docs task one, and a dirty checkout stays as it was', async () => {
  const {repo, model, json, harness, checkout} = await scenario();
  repo.write({'README.md': '# Stashed\n'});
  repo.git('stash');
  repo.write({'total.js': 'staged\n'});
  repo.git('add', 'total.js');
  repo.write({'total.js': 'unstaged\n', 'scratch.txt': 'mine\n'});
  const before = checkout();
  model
    .when('Fix the total')
    .says('implementer', writes({'total.js': 'export const total = 1;\n'}, {commit_message: 'Count to one'}));
  model.when('Document it').says('implementer', writes({'docs/total.md': '# Total\n'}));

  const code = await json('run', 'Fix the total');
  expect(code).toMatchObject({
    exit: 0,
    goal: 'Fix the total',
    repo: repo.dir,
    state: 'completed',
    bucket: 'ready',
    role: null,
    risk: 'low',
    tokens: 330,
    pr: null,
    error: null,
  });
  expect(model.roles()).toEqual(['implementer', 'reviewer']);
  expect(repo.git('log', '--format=%s', `main..${code.branch}`)).toBe('Count to one');
  expect(repo.git('rev-parse', `${code.branch}^{tree}`)).toBe(code.tree);
  expect(repo.git('diff', '--name-only', 'main', code.branch)).toBe('total.js');

  const docs = await harness('run', 'Document it');
  expect(docs.code).toBe(0);
  expect(model.roles().slice(2)).toEqual(['implementer']);
  expect(docs.stderr).toMatch(/implementer +.*docs\/total\.md/);
  for (const part of [
    'no remote',
    'docs/total.md',
    'quality +passed',
    '220 tokens in 1 model turn',
    'merge agent/document-it',
  ]) {
    expect(docs.stdout).toMatch(new RegExp(part));
  }
  expect(checkout()).toEqual(before);

  repo.git('stash', '-u');
  repo.git('switch', code.branch);
  expect(readFileSync(join(repo.dir, 'total.js'), 'utf8')).toBe('export const total = 1;\n');
  expect((await harness('diff', code.id.slice(0, 5))).stdout).toContain('+export const total = 1;');
});

test('a red check goes back to the same thread once, with only what is new', async () => {
  const {model, json, rules} = await scenario();
  model.says('implementer', writes({'total.js': 'WRONG\n'}), writes({'total.js': 'right\n'}));

  const run = await json('run', 'Fix the total');

  expect(run.state).toBe('completed');
  expect(rules(run.id)).toContain('repair');
  expect(model.roles()).toEqual(['implementer', 'implementer', 'reviewer']);
  const [first, repair, review] = model.turns();
  expect(repair.threadId).toBe(first.threadId);
  expect(repair.prompt).toContain('total is wrong');
  expect(repair.prompt).not.toContain('Fix the total');
  expect(review.threadId).not.toBe(first.threadId);
});

test('what cannot pass waits for a person with the reason, and exits 3', async () => {
  const {model, json, harness, branches} = await scenario();
  model.says('implementer', writes({'total.js': 'one\n'}), writes({'total.js': 'two\n'}));
  model.says('reviewer', [judged('broken', 'total.js:1 is off by one')]);

  const run = await json('run', 'Fix the total', '--mode', 'fast');

  expect(run).toMatchObject({exit: 3, state: 'awaiting_approval', bucket: 'needs_input'});
  expect((await harness('status', run.id)).stdout).toContain('total.js:1 is off by one');
  expect(branches()).toEqual([]);
});

test('a failed fetch is reported before any model call', async () => {
  const {root, repo, model, json} = await scenario();
  repo.git('remote', 'add', 'origin', join(root, 'missing'));

  const run = await json('run', 'Fix the total');

  expect(run).toMatchObject({exit: 1, bucket: 'stopped', error: {code: 'fetch-failed'}});
  expect(model.calls).toEqual([]);
});

test('a repository with no commit is refused, and nothing is left behind', async () => {
  const {root, repoAt, home, model, json, repo} = await scenario();
  repo.git('init', '-b', 'master', join(root, 'empty'));

  const {exit, error} = await json('add', 'Fix the total', '--repo', join(root, 'empty'));

  expect(exit).toBe(2);
  expect(`${error.message} ${error.next}`).toMatch(/make a first commit/i);
  expect([readdirSync(home.runs), model.calls, repoAt(join(root, 'empty')).git('branch')]).toEqual([[], [], '']);
});

test('an included file reaches set-up and the gate, and no commit, event or prompt', async () => {
  const {repo, home, model, json, harness} = await scenario({
    files: {
      ...SHOP,
      '.gitignore': '.env\nbuilt\n',
      '.worktreeinclude': '.env\n',
      'check.sh': '#!/bin/sh\ncat .env && test -s built && test -s .env\n',
    },
    project: {setup: 'wc -c < .env > built', checks: {test: './check.sh'}},
  });
  repo.write({'.env': 'COLOUR=teal\n'});
  model.says('implementer', [{command: 'cat .env built'}, ...writes({'total.js': 'right\n', '.gitignore': 'built\n'})]);

  const run = await json('run', 'Fix the total');

  expect(run.state).toBe('completed');
  expect(existsSync(join(run.workspace, 'built'))).toBe(true);
  expect(repo.git('diff', '--name-only', 'main', run.branch)).toBe('.gitignore\ntotal.js');
  const stored = readdirSync(join(home.runs, run.id), {recursive: true, withFileTypes: true})
    .filter(entry => entry.isFile())
    .map(entry => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  expect([...stored, (await harness('tail', run.id, '--verbose')).stdout].join()).not.toContain('teal');
});

test('a branch called `agent` is no obstacle', async () => {
  const {repo, json} = await scenario();
  repo.git('branch', 'agent');

  expect((await json('add', 'Fix the total')).branch).toMatch(/^agent-fix-the-total-/);
});

test('any title gives a valid, unique, short branch name and stays intact', async () => {
  const {repo, model, json, harness, branches} = await scenario();
  const titles = ['修复登录', '🚀🚀', 'a/b..c.lock', '--help', 'long '.repeat(60).trim()];
  model.says('implementer', writes({'NOTES.md': 'A note.\n'}));
  for (const title of titles) await json('add', '--', title);

  expect((await harness('serve', '--until-idle')).code).toBe(0);

  const {runs} = await json('status');
  expect(runs.map(run => run.goal).sort()).toEqual([...titles].sort());
  expect(branches().sort()).toEqual(runs.map(run => run.branch).sort());
  for (const {branch, goal} of runs) {
    expect(branch.length).toBeLessThan(64);
    expect(repo.git('log', '-1', '--format=%s', branch)).toBe(goal);
  }
});
