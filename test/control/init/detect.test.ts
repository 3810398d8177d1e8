import {execFileSync} from 'node:child_process';
import {symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {detectProject} from '../../../src/control/init/detect.js';
import {loadProject} from '../../../src/core/project.js';
import {type Files, makeWorld, writeFiles} from '../../support/world.js';

const GIT = execFileSync('sh', ['-c', 'command -v git']).toString().trim();
const IGNORED = {'.gitignore': 'node_modules/\n__pycache__/\ntarget/\n*.egg-info/\n.env\n'};
const manifest = (scripts: object, more = {}) => JSON.stringify({scripts, dependencies: {a: '1'}, ...more});
const TESTED = manifest({test: 'vitest'});

/** Detects with only git and the named programs on PATH, and checks that the YAML says what the project does. */
async function detect(files: Files, {tools = [] as string[], untracked = {} as Files} = {}) {
  const world = makeWorld();
  const repo = world.makeRepo({...IGNORED, ...files});
  repo.write(untracked);
  const bin = join(world.root, 'bin');
  writeFiles(bin, Object.fromEntries(['npm', ...tools].map(tool => [tool, '#!/bin/sh\n'])));
  symlinkSync(GIT, join(bin, 'git'));
  const found = await detectProject(repo.dir, {...world.env, PATH: bin});
  repo.write({'.agent/project.yaml': found.yaml});
  expect(await loadProject(repo.dir)).toEqual(found.project);
  return {...found.project, notes: found.notes};
}

describe('Node', () => {
  test.each([
    ['tsx --test', true],
    ['node --import tsx --test', undefined],
    ['jest --ext ts,tsx src', undefined],
  ])('Unix sockets for `%s`: %s', async (test, wanted) => {
    expect((await detect({'package.json': manifest({test})})).unix_sockets).toBe(wanted);
  });

  test('an npm app', async () => {
    const scripts = {test: 'vitest', lint: 'eslint .', 'type-check': 'tsc', build: 'vite build', dev: 'vite'};
    expect(await detect({'package.json': `\uFEFF${manifest(scripts)}`, 'package-lock.json': '{}'})).toEqual({
      version: 1,
      base_branch: 'main',
      setup: 'npm ci',
      checks: {build: 'npm run build', typecheck: 'npm run type-check', lint: 'npm run lint', test: 'npm test'},
      dev_server: {command: 'npm run dev -- --port $PORT --host 127.0.0.1', url: 'http://127.0.0.1:$PORT'},
      notes: [],
    });
  });

  test.each([
    [{}, 'npm install --no-package-lock', 'npm test'],
    [{'pnpm-lock.yaml': ''}, 'pnpm install --frozen-lockfile', 'pnpm test'],
    [{'yarn.lock': ''}, 'yarn install --frozen-lockfile', 'yarn test'],
    [{'bun.lock': ''}, 'bun install --frozen-lockfile', 'bun run test'],
    [
      {'yarn.lock': '', 'package.json': manifest({test: 'jest'}, {packageManager: 'yarn@4.1.0'})},
      'corepack yarn install --immutable',
      'corepack yarn test',
    ],
  ])('with %j', async (files, setup, test) => {
    const tools = ['pnpm', 'yarn', 'bun', 'corepack'];
    expect(await detect({'package.json': TESTED, ...files}, {tools})).toMatchObject({setup, checks: {test}, notes: []});
  });

  test('placeholders, watchers and fixers are no checks', async () => {
    const scripts = {
      test: 'echo "Error: no test specified" && exit 1',
      build: 'npm run w',
      w: 'tsc -w',
      lint: 'eslint --fix',
    };
    const {checks, notes} = await detect({'package.json': manifest(scripts)});
    expect(checks).toBeUndefined();
    expect(notes.join('\n')).toMatch(/Found no checks.*build script .* never ends.*lint script .* rewrites files/s);
  });

  test('a workspace runs the scripts of its packages, once', async () => {
    const files = {
      'package.json': manifest({}),
      'pnpm-workspace.yaml': "packages:\n  # ours\n  - 'packages/*'\n",
      'pnpm-lock.yaml': '',
      'packages/a/package.json': manifest({test: 'vitest', lint: 'eslint .'}),
      'packages/b/package.json': manifest({test: 'vitest', lint: 'eslint --watch'}),
    };
    const {checks} = await detect(files, {tools: ['pnpm']});
    expect(checks).toEqual({lint: '(cd packages/a && pnpm run lint)', test: 'pnpm -r run test'});
  });

  test('real set-up leaves no file that git would see, and the check then runs', async () => {
    const world = makeWorld();
    const repo = world.makeRepo({
      'package.json': JSON.stringify({workspaces: ['packages/*']}),
      'packages/a/package.json': JSON.stringify({
        name: 'a',
        version: '1.0.0',
        scripts: {test: 'node -p "require(\'a\')"'},
      }),
      'packages/a/index.js': 'module.exports = 6 * 7;',
    });
    const {project} = await detectProject(repo.dir, world.env);
    const env = {...world.env, npm_config_offline: 'true', npm_config_update_notifier: 'false'};
    const output = execFileSync('sh', ['-c', `${project.setup} && ${project.checks?.test}`], {cwd: repo.dir, env});
    expect(output.toString()).toContain('42');
    expect(repo.git('status', '--porcelain')).toBe('');
  });
});

describe('Python', () => {
  const tests = {'tests/test_a.py': 'def test_a():\n    assert a\n'};
  const cases = {'tests/test_a.py': 'class A(unittest.TestCase): ...\n'};

  test('pip installs the tools that are configured', async () => {
    const found = await detect({
      ...tests,
      'requirements.txt': 'flask\n',
      'pyproject.toml': '[tool.ruff]\n[tool.mypy]\n',
    });
    expect(found.setup).toMatch(
      /venv \.venv &&\s+echo '\*' > .venv\/.gitignore &&\s+.* -r requirements.txt mypy ruff pytest$/,
    );
    expect(Object.values(found.checks ?? {})).toEqual(
      ['mypy .', 'ruff check .', 'pytest'].map(args => `.venv/bin/python -m ${args}`),
    );
  });

  test.each([
    [
      {...tests, 'uv.lock': '', 'pyproject.toml': '[project.optional-dependencies]\ntest = ["pytest"]\n'},
      'uv sync --locked --extra test',
      'uv run --no-sync python -m pytest',
    ],
    [
      {...tests, 'poetry.lock': '', 'pyproject.toml': '[tool.poetry.group.dev.dependencies]\npytest = "8"\n'},
      'poetry install -n',
      'poetry run python -m pytest',
    ],
    [
      {...tests, 'pyproject.toml': '[project]\ndependencies = ["httpx>=1"]\n'},
      "-q 'httpx>=1' pytest",
      '.venv/bin/python -m pytest',
    ],
    [{...tests, 'pyproject.toml': '[build-system]\n'}, '-q -e . pytest', '.venv/bin/python -m pytest'],
    [
      {...cases, 'manage.py': '', 'requirements.txt': 'django'},
      '-r requirements.txt',
      '.venv/bin/python manage.py test --noinput',
    ],
  ])('case %#', async (files, setup, test) => {
    expect(await detect(files)).toMatchObject({setup: expect.stringContaining(setup), checks: {test}});
  });

  test('plain unittest needs no set-up, and writes no bytecode that git would see', async () => {
    const {setup, checks, env} = await detect({...cases, '.gitignore': ''});
    expect([setup, checks, env]).toEqual([
      undefined,
      {test: 'python3 -m unittest discover -s tests'},
      {PYTHONDONTWRITEBYTECODE: '1'},
    ]);
  });
});

test('a monorepo gets checks for each project, and none for examples', async () => {
  const {setup, checks, notes} = await detect({
    'my web/package.json': TESTED,
    'services/api/go.mod': '',
    'services/api/go.sum': '',
    'core/Cargo.toml': '[workspace]\n',
    'core/Cargo.lock': '',
    'core/one/Cargo.toml': '',
    'examples/a/package.json': TESTED,
  });
  expect(setup?.split(' &&\n')).toEqual([
    '(cd ./core && cargo fetch --locked)',
    "(cd './my web' && npm install --no-package-lock)",
    '(cd ./services/api && go mod download)',
  ]);
  expect(checks).toEqual({
    'core-test': {run: 'cargo test --workspace', cwd: 'core', paths: ['core/**']},
    'my-web-test': {run: 'npm test', cwd: 'my web', paths: ['my web/**']},
    'services-api-lint': {run: 'go vet ./...', cwd: 'services/api', paths: ['services/api/**']},
    'services-api-test': {run: 'go test ./...', cwd: 'services/api', paths: ['services/api/**']},
  });
  expect(notes).toEqual([expect.stringMatching(/PATH.*cargo, go/)]);
});

test.each([
  ['Cargo.lock', {'Cargo.toml': ''}, /^cargo fetch$/],
  ['yarn.lock', {'package.json': manifest({test: 'jest'}, {packageManager: 'yarn@4.1.0'})}, /install --no-immutable/],
])('a missing %s is made by set-up, with a note unless git ignores it', async (lock, files, command) => {
  const tools = ['cargo', 'yarn'];
  expect(await detect(files, {tools})).toMatchObject({
    setup: expect.stringMatching(command),
    notes: [expect.stringContaining(lock)],
  });
  expect((await detect({...files, '.gitignore': lock}, {tools})).notes).toEqual([]);
});

test('a Makefile fills the gaps', async () => {
  const Makefile = '.PHONY: check\ncheck: all\n\t./run\nlint:\n\tcpplint\n';
  expect((await detect({Makefile})).checks).toEqual({lint: 'make lint', test: 'make check'});
  expect((await detect({Makefile, 'package.json': TESTED})).checks).toEqual({lint: 'make lint', test: 'npm test'});
});

test('notes say what a run will lack', async () => {
  const files = {
    'api/package.json': '{',
    'compose.yaml': 'services:\n  db:\n    image: postgres:16\n',
    '.worktreeinclude': '/.env\n',
  };
  const {notes} = await detect(files, {untracked: {'.env': 'A=1', 'api/.env': 'A=1', 'go.mod': ''}});
  expect(notes).toEqual(
    [
      /no checks/,
      /api\/package.json is not valid/,
      /committed.*go\.mod/,
      /not have api\/\.env, which/,
      /postgres.*network: host/,
    ].map(note => expect.stringMatching(note)),
  );
});
