import {execFileSync} from 'node:child_process';
import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {setUpWorkspace} from '../../src/gates/setup.js';
import {writeFiles} from '../support/world.js';
import {gateWorld} from './gate-world.js';
import {asJson, hasPython, PYTHON_SHOP, python, scriptedRegistry} from './toolchains.js';

test("npm installs from the user's own registry, with the token of `setup_env`", async () => {
  const {root, env, startRun} = gateWorld(
    {
      '.gitignore': 'node_modules\npackage-lock.json\n',
      'package.json': asJson({dependencies: {pad: '1.0.0'}, scripts: {test: 'node test.js'}}),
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

test.runIf(hasPython)("a Python package that set-up installs as a copy is tested with this tree's code", async () => {
  const {gate, home} = gateWorld(
    {...PYTHON_SHOP, '.gitignore': '.venv\n__pycache__\n'},
    {
      setup: `${python} -m venv --without-pip .venv && ${python} -m pip --python .venv/bin/python install --no-index .`,
      checks: {test: '.venv/bin/python -c "import shop; print(shop.TOTAL)"'},
    },
  );
  const {checks} = await gate({'src/shop.py': 'TOTAL = 2\n'});
  expect(readFileSync(join(home.runs, 'run1', `${checks[0]?.log}`), 'utf8')).toBe('2\n');
});

// As setuptools writes it for a package that is not under `src`.
const FINDER = `import sys, importlib.machinery, os
MAPPING: dict[str, str] = {'shop': 'SOURCE/shop'}
class Finder:
    def find_spec(name, *_):
        return importlib.machinery.PathFinder.find_spec(name, [os.path.dirname(MAPPING[name])]) if name in MAPPING else None
sys.meta_path.append(Finder)
`;

test.runIf(hasPython).each([
  ['shop/.venv', {'shop.pth': 'SOURCE\n'}],
  ['user/envs/shop', {'shop.pth': 'import __editable___shop_finder\n', '__editable___shop_finder.py': FINDER}],
])("an active virtualenv (%s) that imports the user's checkout imports this tree in a gate", async (venv, files) => {
  const {gate, root, env, repo, home} = gateWorld(
    {'.gitignore': '.venv\n', 'src/shop.py': 'TOTAL = 1\n'},
    {checks: {test: 'python3 -c "import shop; print(shop.TOTAL)"'}},
  );
  execFileSync(python, ['-m', 'venv', '--without-pip', join(root, venv)], {env});
  env.PATH = `${join(root, venv, 'bin')}:${env.PATH}`;
  const ask = (code: string) => execFileSync('python3', ['-B', '-c', code], {env, encoding: 'utf8'}).trim();
  const packages = ask('import site; print(site.getsitepackages()[0])');
  for (const [name, text] of Object.entries(files))
    writeFiles(packages, {[name]: text.replace('SOURCE', join(repo.dir, 'src'))});
  expect(ask('import shop; print(shop.TOTAL)')).toBe('1');

  const {checks} = await gate({'src/shop.py': 'TOTAL = 2\n'});

  expect(readFileSync(join(home.runs, 'run1', `${checks[0]?.log}`), 'utf8')).toBe('2\n');
});
