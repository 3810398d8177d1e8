import {existsSync, mkdirSync, readFileSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {writeFiles} from '../support/world.js';
import {sandboxWorld} from './support.js';

const STORES = ['.ssh/id', '.aws/credentials', '.config/gh/hosts.yml', '.netrc', '.codex/auth.json', '.claude.json'];

test.each([true, false])('credentials and the state of the home are unreadable (write: %s)', async write => {
  const {root, run, dir} = sandboxWorld();
  const hidden = [
    ...STORES.map(path => `user/${path}`),
    ...['state/runs/testrun001/workflow.json', 'state/queue.db', 'state/worktrees/other/a.txt', 'dotfiles/kube/config'],
  ];
  writeFiles(root, {...Object.fromEntries(hidden.map(path => [path, 'private\n'])), 'user/notes.txt': 'notes\n'});
  writeFiles(root, {'user/.npmrc': '//r.example/:_authToken=private\n', 'state/runs/testrun001/given/a': 'given\n'});
  writeFiles(dir, {'own.txt': 'own\n'});
  symlinkSync(join(root, 'dotfiles/kube'), join(root, 'user/.kube'));
  const files = [...hidden, 'user/.npmrc', 'user/notes.txt', 'state/runs/testrun001/given/a'].map(at => join(root, at));

  const {output} = await run(`cat ${files.join(' ')} own.txt 2>/dev/null`, {
    write,
    readable: [join(root, 'state/runs/testrun001/given')],
  });

  expect(output).toBe('notes\ngiven\nown');
});

test('only the folder, the caches and a private temporary folder can be written', async () => {
  const {root, run, repo} = sandboxWorld();
  const places = {dir: '.', tmp: '$TMPDIR', npm: '$npm_config_cache', go: '$GOCACHE', home: '$HOME', repo: repo.dir};
  const tries = Object.entries({...places, shared: root, state: join(root, 'state/runs')})
    .map(([name, path]) => `(mkdir -p ${path} && touch ${path}/new) 2>/dev/null && echo ${name}`)
    .join('\n');

  expect((await run(tries)).output).toBe('dir\ntmp\nnpm\ngo');
  expect((await run(tries, {write: false})).output).toBe('tmp\nnpm\ngo');
});

test('the temporary folder is short, and gone afterwards', async () => {
  const {output} = await sandboxWorld().run('touch $TMPDIR/left && echo $TMPDIR');
  expect(output).toMatch(/^\/.{1,50}$/);
  expect(existsSync(output)).toBe(false);
});

test('in place, .git and .agent stay read-only', async () => {
  const {run, repo} = sandboxWorld();
  repo.write({'.agent/project.yaml': 'checks: {}\n'});

  await run('echo x > .agent/project.yaml; touch .git/hooks/new; mv .agent moved; touch made', {dir: repo.dir});

  expect(readFileSync(join(repo.dir, '.agent/project.yaml'), 'utf8')).toBe('checks: {}\n');
  expect(['.git/hooks/new', 'moved', 'made'].filter(path => existsSync(join(repo.dir, path)))).toEqual(['made']);
});

test('`writable` opens a folder, but never one that holds the home', async () => {
  const {root, run} = sandboxWorld({writable: ['~/.m2']});
  expect((await run('touch ~/.m2/new')).code).toBe(0);
  expect((await run('touch ~/.m2/other', {write: false})).code).not.toBe(0);
  await expect(run(':', {}, {project: {writable: [root]}})).rejects.toMatchObject({code: 'writable-too-wide'});
});

test("the user's own Codex settings cannot widen the sandbox", async () => {
  const {root, run} = sandboxWorld();
  writeFiles(root, {'user/.codex/config.toml': `[permissions.harness.filesystem]\n"${root}/open" = "write"\n`});
  mkdirSync(join(root, 'open'));
  expect((await run(`touch ${root}/open/new`)).code).not.toBe(0);
});

test('sandboxes that share folders start side by side', async () => {
  const {run, home} = sandboxWorld({writable: ['~/shared']});
  const dirs = Array.from({length: 8}, (_, n) => mkdirSync(join(home.worktrees, `run${n}`), {recursive: true}));
  const endings = await Promise.all(dirs.map(dir => run('mkdir -p $npm_config_cache', {dir})));
  expect(endings.map(ending => ending.code)).toEqual(Array(8).fill(0));
});
