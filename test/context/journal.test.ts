import {mkdirSync, readdirSync, readFileSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {addJournal} from '../../src/context/journal/in-commit.js';
import type {RunEvent} from '../../src/core/generated/types.js';
import {snapshot} from '../../src/git/snapshot.js';
import {createWorkspace} from '../../src/git/workspace.js';
import {type Files, writeFiles} from '../support/world.js';
import {contextWorld} from './support.js';

const ISSUE = {number: 7, url: 'https://example.com/issues/7'};
const result = {
  status: 'done',
  summary: 'Done.',
  commit_message: '',
  risk: 'low',
  question: '',
  options: [],
  children: [],
};

async function atWork(files: Files) {
  const world = contextWorld(files);
  const {scope, repo} = world;
  const base = world.baseNow();
  const run = world.start('Fix <b>it</b>\n=======\n```', {issue: ISSUE});
  const workspace = await createWorkspace(scope, base.commit, {inPlace: false, branch: ''});
  let tree = base.tree;
  /** Edits the workspace and looks at it, as the engine would. Gives the paths that differ from the base. */
  async function edit(by: 'writer' | 'other', changed: Files) {
    writeFiles(workspace.dir, changed);
    if (by === 'writer') run.record({type: 'work.reported', role: 'implementer', result} as RunEvent);
    const found = (await snapshot(scope, workspace)).tree;
    ({tree} = await addJournal(scope, {...run.state(), tree}, {workspace, base, tree: found}));
    run.record({type: 'tree.unchanged'});
    expect((await snapshot(scope, workspace)).tree).toBe(tree);
    return repo.git('diff', '--name-only', base.tree, tree).split('\n').filter(Boolean);
  }
  return {...world, run, workspace, edit, read: (path: string) => readFileSync(join(workspace.dir, path), 'utf8')};
}

test('the journal follows a writer, and nobody else, and is never the only change', async () => {
  const {edit, read} = await atWork({'total.js': '0'});
  const path = 'docs/issues/issue-7.md';

  expect(await edit('writer', {'total.js': '1'})).toEqual([path, 'total.js']);
  expect(read(path)).toMatch(
    /^# Fix \\<b>it.*issues\/7.*````text\nFix <b>it<\/b>\n =======\n```\n````.*total\.js \(modified\)/s,
  );

  await edit('other', {[path]: 'Formatted by a hook\n', 'total.js': '1;'});
  await edit('writer', {});
  expect(read(path)).toBe('Formatted by a hook\n');

  expect(await edit('writer', {'total.js': '0'})).toEqual([]);
});

test("a person's journal is kept, in an ignored folder too", async () => {
  const {edit, run, repo} = await atWork({'docs/issues/issue-7.md': 'Mine\n'});
  repo.write({'.git/info/exclude': 'docs/issues\n'});
  expect(await edit('writer', {'a.js': ''})).toEqual(['a.js', `docs/issues/issue-7-${run.id}.md`]);
});

test('nothing is written through a link', async () => {
  const {edit, root, workspace, reports} = await atWork({'total.js': '0'});
  mkdirSync(join(root, 'outside'));
  symlinkSync(join(root, 'outside'), join(workspace.dir, 'docs'));
  expect(await edit('writer', {'total.js': '1'})).toEqual(['docs', 'total.js']);
  expect(readdirSync(join(root, 'outside'))).toEqual([]);
  expect(reports).toContainEqual(expect.stringContaining('journal is left out'));
});
