import {expect, test} from 'vitest';
import {makeCommit, moveBranch} from '../../src/git/commit.js';
import {reclaimWorkspace} from '../../src/git/reclaim.js';
import {applyChange} from '../../src/git/snapshot.js';
import {alignHead} from '../../src/git/workspace.js';
import {BRANCH, read, running, shop, startRun, treeWith, usersState} from './support.js';

const inPlace = true;

test('a run in place ends on its branch with a clean checkout, and takes in nothing of the user’s', async () => {
  const {world, repo} = shop({'.gitignore': '.env\nbuild/\n', 'src/a.ts': 'a', 'docs/b.md': 'b'});
  repo.git('sparse-checkout', 'set', '--sparse-index', 'src');
  repo.write({'.agent/project.yaml': 'checks: {}\n', 'conf/.env': 'A=1', 'build/out': 'x'});
  const {scope, base, workspace, create, look, changes} = await startRun(world, repo, {inPlace});
  repo.write({'.gitignore': '', 'src/a.ts': 'A', 'conf/new.ts': 'n'});
  expect(await create()).toEqual(workspace);
  expect(await changes()).toEqual(['modified .gitignore', 'added conf/new.ts', 'modified src/a.ts']);
  repo.write({'.gitignore': '.env\nbuild/\n'});
  const commit = await makeCommit(scope, {tree: (await look()).tree, parents: [base], message: 'Work'});
  await moveBranch(scope, workspace, BRANCH, commit, base);
  await alignHead(scope, workspace, commit);
  expect(repo.git('status', '-sb')).toBe(`## ${BRANCH}\n?? .agent/`);
  expect(repo.git('rev-parse', 'HEAD', 'main')).toBe(`${commit}\n${base}`);
  expect(await reclaimWorkspace(scope, workspace, {dryRun: false})).toMatchObject({removed: false});
  expect(read(repo.dir, 'src/a.ts')).toBe('A');
});

test('a dirty checkout is refused untouched, whatever status is set to hide', async () => {
  const {world, repo} = shop();
  repo.git('config', 'status.showUntrackedFiles', 'no');
  repo.write({'draft.txt': 'mine'});
  const before = usersState(repo);
  await expect(startRun(world, repo, {inPlace})).rejects.toMatchObject({
    code: 'checkout-dirty',
    message: expect.stringContaining('draft.txt'),
  });
  expect(usersState(repo)).toEqual(before);
});

test('it stops when the checkout leaves the branch', async () => {
  const {repo, scope, base, workspace, look} = await running(undefined, {inPlace});
  repo.git('switch', '-q', 'main');
  await expect(look()).rejects.toMatchObject({code: 'in-place-moved'});
  await expect(alignHead(scope, workspace, base)).rejects.toMatchObject({code: 'in-place-moved'});
});

test("a change never writes over the user's ignored file", async () => {
  const {world, repo} = shop({'.gitignore': '.env\n'});
  const to = treeWith(repo, {'.gitignore': '', '.env': 'THEIRS=1'});
  repo.write({'.env': 'MINE=1'});
  const {scope, workspace, look} = await startRun(world, repo, {inPlace});
  await expect(applyChange(scope, workspace, (await look()).tree, to)).rejects.toMatchObject({code: 'file-in-the-way'});
  expect(read(repo.dir, '.env')).toBe('MINE=1');
});
