import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {readFileAt} from '../../src/git/diff.js';
import {checkoutTree} from '../../src/git/private.js';
import {lacks, read, shop, startRun} from './support.js';

test('a required filter that fails is named, and leaves nothing that blocks a retry', async () => {
  const {world, repo} = shop({'.gitattributes': '*.bin filter=lfs\n', 'a.bin': 'data'});
  repo.git('config', 'filter.lfs.smudge', 'false');
  repo.git('config', 'filter.lfs.required', 'true');
  await expect(startRun(world, repo)).rejects.toMatchObject({
    code: 'filter-failed',
    message: expect.stringContaining('"lfs"'),
  });
  repo.git('config', '--remove-section', 'filter.lfs');
  expect(await (await startRun(world, repo)).changes()).toEqual([]);
});

test("a filter works, but the agent's version of its script can write nothing and sees no token", async () => {
  const {world, repo} = shop({'.gitattributes': '*.nb filter=strip\n', 'strip.sh': '#!/bin/sh\ncat\n'});
  repo.git('config', 'filter.strip.clean', './strip.sh %f 100%%');
  const {scope, workspace, agent, look} = await startRun(world, repo, {env: {...world.env, GITHUB_TOKEN: 'made-up'}});
  const name = `it's $(a) b.nb`;
  agent.write({
    'strip.sh': `#!/bin/sh\ntouch ${world.root}/ran ran\ntr a-z A-Z\necho "$1|$2|$GITHUB_TOKEN"\n`,
    [name]: 'cell\n',
  });
  expect(await readFileAt(scope, (await look()).tree, name)).toBe(`CELL\n${name}|100%|\n`);
  expect([world.root, workspace.dir].filter(dir => existsSync(join(dir, 'ran')))).toEqual([]);
});

test.skipIf(lacks('git-lfs'))('large files are whole in folders and pointers in trees (needs git-lfs)', async () => {
  const {world, repo} = shop();
  repo.git('lfs', 'install', '--skip-repo');
  repo.commit({'.gitattributes': '*.bin filter=lfs -text\n', 'a.bin': 'first'});
  const {scope, workspace, agent, look, changes} = await startRun(world, repo);
  expect(read(workspace.dir, 'a.bin')).toBe('first');
  agent.write({'b.bin': 'second'});
  expect(await changes()).toEqual(['added b.bin']);
  const {tree} = await look();
  expect(await readFileAt(scope, tree, 'b.bin')).toContain('oid sha256:');
  await checkoutTree(scope, {dir: join(world.root, 'gate'), index: join(world.root, 'gate.index')}, tree);
  expect(read(world.root, 'gate/b.bin')).toBe('second');
});
