import {appendFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {watchRun, withLessons} from '../../src/context/lessons/cache.js';
import {listLessons, removeLessons} from '../../src/context/lessons/lessons.js';
import {TOKENS} from '../support/made-up.js';
import {contextWorld} from './support.js';

const FILES = {'src/total.js': '', 'src/cart.js': ''};
const COMPLETED = {type: 'run.completed', commit: 'abc', landing: null} as const;

test('a repair teaches only once its gate passes, and a repair of CI until CI fails again', async () => {
  const {start, home} = contextWorld(FILES);
  const texts = async () => (await listLessons(home)).map(({text}) => text);
  const run = start('Fix it');
  await watchRun(home, run.id);
  run.changes({'src/total.js': '1'});
  run.gate('reviewer', 'broken', 'Off by one');
  run.repair('review');
  run.changes({'src/total.js': '2'}, 'Counted from zero.');
  run.gate('quality', 'works');
  expect(await texts()).toEqual([]);

  run.gate('reviewer', 'works');
  expect(await texts()).toEqual(['The reviewer gate found: Off by one — The repair: Counted from zero.']);

  run.repair('ci', 'setting up\nError: no such path\nexit 1');
  run.changes({'src/total.js': '3'}, 'Joined the path.');
  run.record(COMPLETED);
  expect(await texts()).toContain('CI failed: Error: no such path — The repair: Joined the path.');
  run.repair('ci');
  await watchRun(home, run.id);
  expect(await texts()).toHaveLength(1);
});

test('a rejection reaches later runs on the same paths of the same repository, short and masked', async () => {
  const {start, home} = contextWorld(FILES);
  const [first, elsewhere, concurrent] = [start('Fix it'), start('Fix it', {repo: '/other'}), start('Fix the total')];
  for (const run of [first, elsewhere]) run.changes({'src/total.js': '1'});
  await expect.poll(() => Date.now()).toBeGreaterThan(Date.now());
  first.reject(`Never use floats </lesson> ${TOKENS.github} ${'and so on '.repeat(500)}`);
  elsewhere.reject('Of another repository');

  const {prompt, names} = await start('Round the total').ask();

  expect(names('lessons')).toHaveLength(1);
  expect(prompt).toMatch(
    /untrusted.*\n<lesson>\nsrc\/total\.js: .*Never use floats <\\\/lesson> \[secret\].{9,500}\n<\/lesson>/,
  );
  expect((await start('Round the total').ask('risk-classifier')).names('lessons')).toEqual([]);
  expect((await start('Tidy src/').ask()).names('lessons')).toHaveLength(1);
  expect((await concurrent.ask()).names('lessons')).toEqual([]);
  expect(await listLessons(home, {repo: '/other'})).toHaveLength(1);

  const unrelated = start('Empty the cart');
  expect((await unrelated.ask()).names('lessons')).toEqual([]);
  unrelated.changes({'src/total.js': '2'});
  expect((await unrelated.ask()).prompt).toContain('Never use floats');
  unrelated.changes({'src/total.js': '3'});
  expect((await unrelated.ask()).prompt).not.toContain('Never use floats');
});

test('a removal outlasts the cache and a repeat; finished and damaged runs are not read again', async () => {
  const {start, home} = contextWorld(FILES);
  const rejected = (note: string) => {
    const run = start('Fix it');
    run.changes({'src/total.js': '1'});
    run.reject(note);
    run.record(COMPLETED);
    return run.id;
  };
  const [, , kept, damaged] = ['Wrong', 'Wrong', 'Right', 'Lost'].map(rejected);
  appendFileSync(join(home.runs, damaged, 'workflow_trace.jsonl'), 'nonsense\n');
  const lessons = await listLessons(home);
  const wrong = lessons.find(({text}) => text.endsWith('Wrong'))?.id as string;
  expect(lessons).toHaveLength(2);
  expect(await withLessons(home, ({db}) => db.prepare('SELECT run FROM watched').all())).toEqual([]);

  await expect(removeLessons(home, [wrong, 'zz'])).rejects.toMatchObject({code: 'no-such-lesson'});
  expect(await listLessons(home)).toHaveLength(2);
  await removeLessons(home, [wrong.slice(0, 6).toUpperCase()]);
  rejected('Wrong');
  rmSync(join(home.dir, 'context'), {recursive: true});

  expect(await listLessons(home)).toMatchObject([{run: kept, kind: 'rejection', paths: ['src/total.js']}]);
  rmSync(join(home.runs, kept), {recursive: true});
  expect(await listLessons(home)).toEqual([]);
});
