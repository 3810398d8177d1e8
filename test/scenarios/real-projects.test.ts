import {execFile} from 'node:child_process';
import {existsSync, mkdirSync, readdirSync, symlinkSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {promisify} from 'node:util';
import {expect, test} from 'vitest';
import {installed} from '../../src/core/install.js';
import {asJson, hasPython, PYTHON_SHOP, python, scriptedIndex, scriptedRegistry} from '../gates/toolchains.js';
import {scenario, writes, wrote} from '../support/scenario.js';
import {writeFiles} from '../support/world.js';

type World = Awaited<ReturnType<typeof scenario>>;

/** Each run of a set-up that `init` wrote leaves a log, in a folder named for where it ran. */
const setUpsOf = ({runFile}: World, id: string): string[] =>
  readdirSync(runFile(id, 'checks')).filter(folder => existsSync(runFile(id, `checks/${folder}/setup.log`)));

const WORKSPACE = {
  '.gitignore': 'node_modules\n',
  'package.json': asJson({
    scripts: {prepare: 'husky'},
    devDependencies: Object.fromEntries(
      ['husky', 'lint-staged'].map(name => [name, `link:${installed('node_modules', name)}`]),
    ),
    'lint-staged': {'packages/**/*.js': 'node format.js'},
  }),
  'pnpm-workspace.yaml': 'packages: [packages/*]\n',
  '.husky/pre-commit': 'lint-staged\n',
  'format.js': `const fs = require('fs');
    for (const file of process.argv.slice(2)) fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('var ', 'const '));`,
  'packages/lib/package.json': asJson({name: 'lib', dependencies: {pad: '1.0.0'}}),
  'packages/lib/index.js': 'module.exports = 1;\n',
  'packages/app/package.json': asJson({
    name: 'app',
    dependencies: {lib: 'workspace:*'},
    scripts: {test: 'node test.js'},
  }),
  'packages/app/test.js': "require('assert').equal(require('lib'), '  a');\nconsole.log('lib pads');\n",
};

test('a pnpm workspace with husky and lint-staged goes from init to a branch, and the next run reuses the set-up', async () => {
  const world = await scenario({files: WORKSPACE, project: null});
  const {root, env, repo, model, harness, json, checkout} = world;
  mkdirSync(join(root, 'bin'));
  symlinkSync(installed('node_modules/.bin/pnpm'), join(root, 'bin/pnpm'));
  env.PATH = `${root}/bin:${env.PATH}`;
  writeFiles(root, {'user/.npmrc': `registry=${(await scriptedRegistry(root)).url}\nupdate-notifier=false\n`});
  await promisify(execFile)('pnpm', ['install'], {cwd: repo.dir, env});
  // The project is only now as its owner would have it, with a lock file and hooks.
  repo.commit({'.agent': null});
  expect((await harness('init')).stdout).toMatch(/pnpm install --frozen-lockfile\n.*pnpm -r run test/);
  const before = checkout();
  const files = {'packages/lib/index.js': "var pad = require('pad');\nmodule.exports = pad('a');\n"};
  model.when('Pad it').says('implementer', [{files}, {command: 'pnpm -r test; echo "direct: $NO_PROXY."'}, wrote()]);
  model.when('Pad it too').says('implementer', writes(files));

  const first = await json('run', 'Pad it');
  const second = await json('run', 'Pad it too');

  expect(model.calls.find(call => call.step === 2)?.lastToolOutput).toMatch(
    /lib pads.*direct: localhost,127.0.0.1,::1\./s,
  );
  for (const {state, branch} of [first, second]) {
    expect(state).toBe('completed');
    expect(repo.git('diff', '--name-only', 'main', branch)).toBe('packages/lib/index.js');
    expect(repo.git('show', `${branch}:packages/lib/index.js`)).toMatch(/^const pad/);
  }
  expect(model.turns('implementer')).toHaveLength(2);
  expect([first, second].map(({id}) => setUpsOf(world, id))).toEqual([['setup-gate', 'workspace'], ['workspace']]);
  expect(checkout()).toEqual(before);
});

const TOTAL_TEST = `import unittest, pad, shop
class Total(unittest.TestCase):
    def test_total(self):
        self.assertLess(shop.TOTAL, pad.WIDTH)
`;

test.runIf(hasPython)(
  'a Python package with no .gitignore goes from init, through a repair, to a clean branch',
  async () => {
    const world = await scenario({
      files: {...PYTHON_SHOP, 'requirements.txt': 'pad\n', 'tests/test_total.py': TOTAL_TEST},
      project: null,
      env: {PATH: `${dirname(python)}:${process.env.PATH}`},
    });
    const {root, env, repo, model, json, checkout} = world;
    env.PIP_INDEX_URL = (await scriptedIndex(root)).url;
    const before = checkout();
    model.says('implementer', writes({'src/shop.py': 'TOTAL = 7\n'}), [
      {files: {'src/shop.py': 'TOTAL = 2\n'}},
      {command: '.venv/bin/python -m unittest discover -s tests'},
      wrote(),
    ]);

    const {id, state, branch} = await json('run', 'Raise the total');

    expect(state).toBe('completed');
    expect(model.turns('implementer')[1]?.prompt).toContain('7 not less than 3');
    expect(model.calls.find(call => call.step === 2)?.lastToolOutput).toMatch(/Ran 1 test.*OK/s);
    expect(repo.git('diff', '--name-only', 'main', branch)).toBe('src/shop.py');
    expect(repo.git('show', `${branch}:src/shop.py`)).toBe('TOTAL = 2');
    expect(setUpsOf(world, id)).toEqual(['setup-gate', 'workspace']);
    expect(checkout()).toEqual(before);
  },
);
