import {appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {scaffoldDocs} from '../../src/control/init/docs.js';
import {exportPages} from '../../src/control/knowledge/export.js';
import {type NotesRequest, notes} from '../../src/control/knowledge/notes.js';
import {openStore} from '../../src/engine/store.js';
import {makeWorld, writeFiles} from '../support/world.js';
import {contextWorld} from './support.js';

test('boards, journals and daily notes are views of the runs', async () => {
  const {start, home, env, repo} = contextWorld({'total.js': ''});
  const issue = {number: 7, url: 'https://example.com/7'};
  start('Wait ![x](http://example.com/x)', {issue});
  const fix = start('Mend the sum', {issue});
  fix.changes({'total.js': '1'});
  fix.reject('No floats');
  fix.record({type: 'run.completed', commit: 'abc', landing: null});
  const feature = start('Offer coupons');
  feature.changes({'coupon.js': '1'});
  feature.record({type: 'run.completed', commit: 'def', landing: null}, {type: 'run.landed'});
  const store = openStore(home, env);
  onTestFinished(() => store.queue.close());
  const show = (view: NotesRequest['view'], which?: string) => notes(store, {view, which, repo: repo.dir});

  const [tasks, fixes, features] = (await show('board')).map(({text}) => text);
  expect(tasks).toMatch(/## Ready\n\n- `\w+` Wait !\\\[x\\\].*## Review\n\n- `\w+` Mend.*## Done\n\n- `\w+` Offer/s);
  expect([fixes, features].map(text => text.match(/^- `\w+` \w+/gm)?.map(card => card.slice(11)))).toEqual([
    ['Mend'],
    ['Offer'],
  ]);

  const [journal] = await show('journal', fix.id.slice(0, 8));
  expect(journal.path).toBe('issues/issue-7.md');
  expect(journal.text).toMatch(/# Wait.*# Mend.*## Decisions\n\n- No floats.*## Timeline.*committed abc/s);

  const day = journal.text.match(/^- ([\d-]{10}) .*reject/m)?.[1];
  expect((await show('daily', day))[0].text).toMatch(/Mend the sum.*reject: No floats.*## Lessons.*No floats/s);
  expect((await show('daily', '2020-01-01'))[0].text).toContain('No run did anything');
  for (const date of ['2020-02-30', '../x'])
    await expect(show('daily', date)).rejects.toMatchObject({code: 'bad-date'});
  await expect(show('board', 'bugs')).rejects.toMatchObject({code: 'no-such-board'});
});

test('an export replaces only its own unedited files', () => {
  const {root} = makeWorld();
  const pages = (text: string) => ['a/ours.md', 'a/edited.md', 'a/mine.md'].map(path => ({path, text}));
  writeFiles(root, {'a/mine.md': 'Mine\n'});
  exportPages(root, pages('# One\n'));
  appendFileSync(join(root, 'a/edited.md'), 'A note\n');

  expect(exportPages(root, pages('# Two\n')).written).toEqual(['a/ours.md']);
  expect(pages('').map(({path}) => readFileSync(join(root, path), 'utf8').split('\n')[0])).toEqual([
    '# Two',
    '# One',
    'Mine',
  ]);
  expect(() => exportPages(join(root, 'a/mine.md'), pages(''))).toThrow('Cannot write');
});

test('the scaffold has no dead link, and its empty pages cost a prompt nothing', async () => {
  const {repo, start} = contextWorld({'total.js': ''});
  const {written} = scaffoldDocs(repo.dir);
  for (const path of written) {
    for (const [, link] of readFileSync(join(repo.dir, path), 'utf8').matchAll(/\]\((.*?)\)/g))
      expect(existsSync(join(repo.dir, dirname(path), link)), link).toBe(true);
  }
  expect(scaffoldDocs(repo.dir).written).toEqual([]);

  repo.commit({});
  expect((await start('Fix the total').ask()).names('rules', 'memory', 'wiki', 'adr', 'docs')).toEqual(['AGENTS.md']);
  repo.commit({'docs/memory/long-term.md': 'We sell tea.\n'});
  expect((await start('Fix the total').ask()).prompt).toContain('We sell tea.');
});

test('the scaffold overwrites nothing, hides no rules, and follows no link', () => {
  const {root, makeRepo} = makeWorld();
  const repo = makeRepo({'CLAUDE.md': 'Mine', 'docs/index.md': 'Mine', 'docs/Onboarding.md': 'Mine'});
  mkdirSync(join(root, 'outside'));
  symlinkSync(join(root, 'outside'), join(repo.dir, 'docs/graph'));

  const {kept} = scaffoldDocs(repo.dir);

  expect(kept.map(({path}) => path)).toEqual([
    'AGENTS.md',
    'docs/graph/project-map.md',
    'docs/index.md',
    'docs/onboarding.md',
  ]);
  expect([repo.git('diff'), readdirSync(join(root, 'outside'))]).toEqual(['', []]);
});
