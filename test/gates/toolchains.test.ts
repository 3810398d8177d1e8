import {execFileSync, spawnSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {installed} from '../../src/core/install.js';
import {setUpWorkspace} from '../../src/gates/setup.js';
import {serve} from '../sandbox/support.js';
import {writeFiles} from '../support/world.js';
import {gateWorld} from './gate-world.js';

const json = (value: object) => `${JSON.stringify(value)}\n`;
const SET_UP = 'setting up the gate checkout';

/** A scripted npm registry with one package, `pad`. */
async function scriptedRegistry(root: string) {
  writeFiles(root, {
    'pad/package/package.json': json({name: 'pad', version: '1.0.0'}),
    'pad/package/index.js': 'module.exports = text => text.padStart(3);\n',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], {cwd: join(root, 'pad')});
  const logins = new Set<string | undefined>();
  const {url} = await serve((request, reply) => {
    logins.add(request.headers.authorization);
    const versions = {'1.0.0': {name: 'pad', version: '1.0.0', dist: {tarball: `${url}/pad/-/pad-1.0.0.tgz`}}};
    reply.end(request.url?.endsWith('.tgz') ? tarball : json({name: 'pad', 'dist-tags': {latest: '1.0.0'}, versions}));
  });
  return {url, logins};
}

test("npm installs from the user's own registry, with the token of `setup_env`", async () => {
  const {root, env, startRun} = gateWorld(
    {
      '.gitignore': 'node_modules\npackage-lock.json\n',
      'package.json': json({dependencies: {pad: '1.0.0'}, scripts: {test: 'node test.js'}}),
      'test.js': 'process.exit(1);\n',
    },
    {setup: 'npm install --no-audit', setup_env: ['NPM_TOKEN'], checks: {test: 'npm test'}},
  );
  const {url, logins} = await scriptedRegistry(root);
  writeFiles(root, {'user/.npmrc': `registry=${url}\n${url.slice(5)}/:_authToken=\${NPM_TOKEN}\n`});
  env.NPM_TOKEN = 'plum';
  const run = await startRun();

  await setUpWorkspace(run.scope, run.workspace, await run.edit(), null);
  const verdict = await run.gate({'test.js': "require('assert').equal(require('pad')('a'), '  a');\n"});

  expect(existsSync(join(run.workspace.dir, 'node_modules/pad/index.js'))).toBe(true);
  expect(verdict).toMatchObject({verdict: 'works'});
  expect([...logins]).toEqual(['Bearer plum']);
});

test('a pnpm workspace with husky and lint-staged: the hook formats, and the next run reuses the set-up', async () => {
  const {root, env, repo, startRun} = gateWorld(
    {
      '.gitignore': 'node_modules\n',
      'package.json': json({scripts: {prepare: 'husky'}, 'lint-staged': {'packages/**/*.js': 'node format.js'}}),
      'pnpm-workspace.yaml': 'packages: [packages/*]\n',
      'format.js': `const fs = require('fs');
        for (const file of process.argv.slice(2)) fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('var ', 'const '));`,
      '.husky/pre-commit': 'lint-staged\n',
      'packages/lib/package.json': json({name: 'lib', dependencies: {pad: '1.0.0'}}),
      'packages/lib/index.js': 'module.exports = 1;\n',
      'packages/app/package.json': json({
        name: 'app',
        dependencies: {lib: 'workspace:*'},
        scripts: {test: 'node test.js'},
      }),
      'packages/app/test.js': "require('assert').equal(require('lib'), '  a');\n",
    },
    {setup: 'pnpm install --no-frozen-lockfile', checks: {test: 'pnpm -r test'}},
  );
  mkdirSync(join(root, 'bin'));
  for (const tool of ['pnpm', 'husky', 'lint-staged'])
    symlinkSync(installed('node_modules/.bin', tool), join(root, 'bin', tool));
  env.PATH = `${root}/bin:${env.PATH}`;
  writeFiles(root, {'user/.npmrc': `registry=${(await scriptedRegistry(root)).url}\n`});
  execFileSync('husky', {cwd: repo.dir, env});
  const change = {'packages/lib/index.js': "var pad = require('pad');\nmodule.exports = pad('a');\n"};
  const [first, second] = [await startRun(), await startRun()];

  await setUpWorkspace(first.scope, first.workspace, await first.edit(), null);
  const verdict = await first.gate({...change, 'pnpm-lock.yaml': null});

  expect(verdict).toMatchObject({statuses: {'hook:pre-commit': 'passed', test: 'passed'}});
  expect(repo.git('diff', '--name-only', 'HEAD', `${verdict.rewritten}`)).toBe('packages/lib/index.js');
  expect(repo.git('show', `${verdict.rewritten}:packages/lib/index.js`)).toMatch(/^const pad/);
  expect((await second.gate(change)).verdict).toBe('works');
  expect([first, second].map(run => run.reports.filter(line => line.startsWith(SET_UP)).length)).toEqual([1, 0]);
});

// Needs python3 with pip: `python3-pip` on Debian.
// Found past a version manager's shim, which fails when it cannot write its own folder after an install.
const python = spawnSync('python3', ['-c', 'import pip, sys; print(sys.executable)'], {
  encoding: 'utf8',
}).stdout?.trim();
const hasPython = process.env.CI === 'true' || Boolean(python);

// A build backend small enough to need no download.
const BACKEND = `import zipfile
def build_wheel(out, *_, **__):
    with zipfile.ZipFile(out + '/shop-1-py3-none-any.whl', 'w') as wheel:
        wheel.write('src/shop.py', 'shop.py')
        wheel.writestr('shop-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n')
        wheel.writestr('shop-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n')
        wheel.writestr('shop-1.dist-info/RECORD', '')
    return 'shop-1-py3-none-any.whl'
`;

test.runIf(hasPython)("a Python package that set-up installs as a copy is tested with this tree's code", async () => {
  const {gate, home} = gateWorld(
    {
      '.gitignore': '.venv\n__pycache__\n',
      'pyproject.toml': '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
      'backend.py': BACKEND,
      'src/shop.py': 'TOTAL = 1\n',
    },
    {
      setup: `${python} -m venv --without-pip .venv && ${python} -m pip --python .venv/bin/python install --no-index .`,
      checks: {test: '.venv/bin/python -c "import shop; print(shop.TOTAL)"'},
    },
  );
  const {checks} = await gate({'src/shop.py': 'TOTAL = 2\n'});
  expect(readFileSync(join(home.runs, 'run1', `${checks[0]?.log}`), 'utf8')).toBe('2\n');
});
