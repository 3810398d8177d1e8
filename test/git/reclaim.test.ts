import {existsSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {reclaimWorkspace} from '../../src/git/reclaim.js';
import {type Repo, running, shop, startRun} from './support.js';

const SAVED = 'refs/harness/testrun001/saved';

test('commits and loose files are saved before the worktree goes, as the dry run says', async () => {
  const {repo, scope, workspace, agent, create, changes} = await running();
  const commit = agent.commit({'committed.txt': 'c'});
  agent.write({'loose.txt': 'l'});
  const refs = repo.git('for-each-ref');
  const dry = await reclaimWorkspace(scope, workspace, {dryRun: true});
  expect(dry).toMatchObject({removed: true, ref: SAVED, why: null});
  expect(dry.bytes).toBeGreaterThan(0);
  expect([repo.git('for-each-ref'), existsSync(workspace.dir)]).toEqual([refs, true]);

  expect(await reclaimWorkspace(scope, workspace, {dryRun: false})).toEqual(dry);
  expect(await reclaimWorkspace(scope, workspace, {dryRun: false})).toEqual({...dry, bytes: 0});
  expect([workspace.dir, workspace.gitDir, workspace.index].filter(existsSync)).toEqual([]);
  repo.git('gc', '-q', '--prune=now');
  expect([repo.git('rev-parse', `${SAVED}^`), repo.git('show', `${SAVED}:loose.txt`)]).toEqual([commit, 'l']);

  await create();
  expect(await changes()).toEqual([]);
  await reclaimWorkspace(scope, workspace, {dryRun: false});
  repo.git('gc', '-q', '--prune=now');
  expect(repo.git('cat-file', '-t', commit)).toBe('commit');
});

test('of a worktree that someone deleted, its HEAD and last snapshot are saved', async () => {
  const {repo, scope, workspace, agent, look} = await running();
  const commit = agent.commit({'a.txt': 'a'});
  agent.write({'b.txt': 'b'});
  const {tree} = await look();
  rmSync(workspace.dir, {recursive: true});
  expect(await reclaimWorkspace(scope, workspace, {dryRun: false})).toMatchObject({removed: true, ref: SAVED});
  expect(repo.git('rev-parse', `${SAVED}^`, `${SAVED}^{tree}`)).toBe(`${commit}\n${tree}`);
});

test.each<[string, (agent: Repo) => unknown]>([
  ['what is in lib', agent => agent.git('init', '-q', 'lib')],
  ['.env changed', agent => agent.write({'.env': 'A=2\n'})],
  ['locked', agent => agent.git('worktree', 'lock', '.')],
  ['A repository that was made in it', agent => [agent.write({'.git': null}), agent.git('init', '-q')]],
  ['cannot be saved', agent => rmSync(agent.git('rev-parse', '--absolute-git-dir'), {recursive: true})],
])('the worktree stays, and says: %s', async (why, act) => {
  const {world, repo} = shop({'.gitignore': '.env\n', '.worktreeinclude': '.env\n'});
  repo.write({'.env': 'A=1\n'});
  const {scope, workspace, agent} = await startRun(world, repo);
  act(agent);
  const dry = await reclaimWorkspace(scope, workspace, {dryRun: true});
  expect(dry).toMatchObject({removed: false, why: expect.stringContaining(why)});
  expect(await reclaimWorkspace(scope, workspace, {dryRun: false})).toEqual(dry);
  expect(existsSync(join(workspace.dir, '.env'))).toBe(true);
});
