import {spawnSync} from 'node:child_process';
import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {branchName, checkBranchPrefix, isBranchName} from '../../src/git/branch-name.js';
import {findRepo, repoKey} from '../../src/git/repo.js';
import {shop} from './support.js';

const gitAccepts = (name: string) =>
  spawnSync('git', ['check-ref-format', `refs/heads/${name}`], {env: {PATH: process.env.PATH}}).status === 0;

test('a repository is found from a subfolder, and known by its URL as configured', async () => {
  const {world, repo} = shop({'src/a.ts': ''});
  expect(await findRepo(join(repo.dir, 'src'), world.env)).toEqual({
    root: repo.dir,
    commonDir: join(repo.dir, '.git'),
    remote: null,
  });
  repo.git('remote', 'add', 'fork', '/elsewhere');
  repo.git('remote', 'add', 'origin', 'https://me:hunter2@example.invalid/shop.git');
  repo.git('config', 'url./mirror/.insteadOf', 'https://');
  const {remote} = await findRepo(repo.dir, {...world.env, GIT_DIR: '/from/a/hook'});
  expect(remote).toEqual({name: 'origin', url: 'https://example.invalid/shop.git'});
});

test('what cannot be worked in is bad input', async () => {
  const {world, repo} = shop();
  const find = (name: string) => findRepo(join(world.root, name), world.env);
  mkdirSync(join(world.root, 'plain'));
  repo.git('init', '-q', '-b', 'master', '../empty');
  repo.git('clone', '-q', '--bare', '.', '../bare');
  for (const name of ['plain', 'absent', 'bare', 'shop/README.md']) {
    await expect(find(name)).rejects.toMatchObject({code: 'not-a-repository', badInput: true});
  }
  await expect(find('empty')).rejects.toMatchObject({
    badInput: true,
    message: expect.stringContaining('make a first commit'),
  });
});

test('a repository key is safe for a folder and tells namesakes apart', () => {
  expect(repoKey('/a/My Shop')).toMatch(/^my-shop-[0-9a-f]{8}$/);
  expect(repoKey('/a/商店')).toMatch(/^repo-[0-9a-f]{8}$/);
  expect(repoKey('/a/shop')).not.toBe(repoKey('/b/shop'));
});

test.each([
  ['修复登录', 'agent/task-k7f2ab'],
  ['🚀🚀', 'agent/task-k7f2ab'],
  ['a/b..c.lock', 'agent/a-b-c-lock-k7f2ab'],
  ['--help', 'agent/help-k7f2ab'],
  ['Réparer le café\nMore detail', 'agent/reparer-le-cafe-k7f2ab'],
  ['x'.repeat(300), `agent/${'x'.repeat(40)}-k7f2ab`],
  ['Page the orders list and the customers list too', 'agent/page-the-orders-list-and-the-customers-k7f2ab'],
])('the goal %j gives a short valid branch', (goal, name) => {
  expect(branchName('agent/', goal, 'k7f2abcdef')).toBe(name);
  expect(gitAccepts(name)).toBe(true);
});

test('we and git agree on what a branch name is', () => {
  const part = fc.constantFrom('a', 'b', 'é', '/', '.', '.lock', '@', '{', ' ', '~', '\\', '*', '\x7f', '_');
  const names = fc.array(part, {minLength: 1, maxLength: 5}).map(parts => parts.join(''));
  fc.assert(
    fc.property(names, name => isBranchName(name) === gitAccepts(name)),
    {seed: 1, numRuns: 150},
  );
});

test('a prefix is checked', () => {
  for (const prefix of ['', 'agent/', 'me/ai-']) expect(() => checkBranchPrefix(prefix)).not.toThrow();
  for (const prefix of ['a b/', '-x', '/a', 'a..b/', 'a.lock/', 'refs/heads/', 'x'.repeat(101)]) {
    expect(() => checkBranchPrefix(prefix)).toThrow('cannot start a branch name');
  }
});
