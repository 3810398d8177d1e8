import {expect, test} from 'vitest';
import {gateWorld} from './gate-world.js';

const FILES = {'a.txt': 'A\n', '.gitignore': '.husky/_\n'};
const REFUSES = '#!/bin/sh\necho "lint says no: $(git diff --cached --name-only)"\nexit 1\n';
const UPPER = 'tr a-z A-Z < a.txt > $TMPDIR/a; cmp -s a.txt $TMPDIR/a && exit 0; cp $TMPDIR/a a.txt';

test.each([
  ['.git/hooks', undefined],
  ['.husky/_', '.husky/_'],
  ['../hooks', '../hooks'],
])('a refusal by a hook in %s is a failed check with its text', async (dir, hooksPath) => {
  const {repo, gate} = gateWorld(FILES, {checks: {test: 'true'}});
  repo.write({[`${dir}/pre-commit`]: REFUSES});
  if (hooksPath) repo.git('config', 'core.hooksPath', hooksPath);

  const verdict = await gate({'a.txt': 'B\n'});

  expect(verdict).toMatchObject({verdict: 'broken', statuses: {'hook:pre-commit': 'failed', test: 'passed'}});
  expect(verdict.checks[0]?.output).toBe('lint says no: a.txt');
});

test('deleting a tracked hook does not switch it off', async () => {
  const {repo, gate} = gateWorld({...FILES, '.githooks/pre-commit': REFUSES, '.githooks/README': 'Hooks\n'}, {});
  repo.git('config', 'core.hooksPath', '.githooks');
  expect((await gate({'.githooks/pre-commit': null})).verdict).toBe('broken');
});

test('hooks are confined, and alone they leave a tree unchecked', async () => {
  const {repo, gate} = gateWorld(FILES, {});
  repo.write({'.git/hooks/pre-commit': `#!/bin/sh\n! touch ${repo.dir}/escaped\n`});
  expect(await gate()).toMatchObject({verdict: 'unchecked', statuses: {'hook:pre-commit': 'passed'}});
});

test.each([
  ['stages its rewrite', `${UPPER}; git add a.txt`],
  ['fails until there is nothing to rewrite', `${UPPER}; exit 1`],
])('a formatter that %s gives a new tree, which the checks prove', async (_, script) => {
  const {repo, gate} = gateWorld(FILES, {checks: {test: 'grep -x LOUD a.txt'}});
  repo.write({'.git/hooks/pre-commit': `#!/bin/sh\n${script}\n`});

  const verdict = await gate({'a.txt': 'loud\n'});

  expect(verdict).toMatchObject({verdict: 'works', tree: verdict.rewritten});
  expect(repo.git('show', `${verdict.rewritten}:a.txt`)).toBe('LOUD');
});

test('the message hooks edit the message in turn, and can refuse it', async () => {
  const {repo, gate} = gateWorld(FILES, {checks: {test: 'true'}});
  repo.write({
    '.git/hooks/prepare-commit-msg': '#!/bin/sh\nprintf "\\nFrom: $2\\n" >> "$1"\n',
    '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q From: "$1" && echo "Change-Id: I1" >> "$1"\n',
  });
  expect(await gate()).toMatchObject({verdict: 'works', message: 'Do the task\n\nFrom: message\nChange-Id: I1'});

  repo.write({'.git/hooks/prepare-commit-msg': null});
  expect(await gate()).toMatchObject({statuses: {'hook:commit-msg': 'failed'}, message: 'Do the task'});
});

test('a hook cannot bring a private file into the message by a link', async () => {
  const {repo, root, gate} = gateWorld(FILES, {});
  repo.write({
    '../user/.ssh/id': 'private\n',
    '.git/hooks/commit-msg': `#!/bin/sh\nln -sf ${root}/user/.ssh/id "$1"\n`,
  });
  expect((await gate()).message).toBe('Do the task');
});

test('a hook whose tool is missing cannot run', async () => {
  const {repo, gate} = gateWorld(FILES, {checks: {test: 'test -f change.txt'}});
  repo.write({'.git/hooks/pre-commit': '#!/bin/sh\nno-such-linter\n'});
  expect(await gate()).toMatchObject({
    verdict: 'unavailable',
    statuses: {'hook:pre-commit': 'cannot_run', test: 'passed'},
  });
});
