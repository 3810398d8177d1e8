import {expect, test} from 'vitest';
import {scenario, writes, wrote} from '../support/scenario.js';

test('a repair is journalled in its commit, and teaches the next run until the lesson is removed', async () => {
  const {model, json, harness, repo, home, events} = await scenario({
    project: {checks: {test: './check.sh'}, issue_journal: true},
  });
  const notes = Object.fromEntries([1, 2, 3, 4].map(number => [`part${number}.js`, '\n']));
  model
    .when('Fix the total')
    .says(
      'implementer',
      writes({...notes, 'total.js': 'WRONG\n'}),
      writes({'total.js': '1\n'}, {summary: 'Used cents.'}),
    );
  model
    .when('Double the total')
    .says('implementer', [
      {command: `echo visible=$(cat ${home.dir}/context/*.db | wc -c | tr -d ' ').`},
      wrote('Nothing to do.'),
    ]);

  const first = await json('run', 'Fix the total');

  expect([first.state, first.mode]).toEqual(['completed', 'fast']);
  expect(repo.git('show', `${first.branch}:docs/issues/run-${first.id}.md`)).toMatch(/Fix the total.*Used cents/s);
  const checked = events(first.id).findLast(({verdict}) => verdict?.gate === 'quality').verdict.tree;
  expect(repo.git('rev-parse', `${first.branch}^{tree}`)).toBe(checked);
  const {lessons} = await json('lessons');
  expect(lessons).toMatchObject([{text: expect.stringMatching(/total is wrong.*Used cents/)}]);

  const second = await json('run', 'Double the total');

  expect(second.wait.text).toContain('No change');
  expect(model.calls.at(-1)?.prompt).toMatch(/<lesson>\n.*total is wrong/);
  expect(model.calls.at(-1)?.lastToolOutput).toContain('visible=0.');
  expect((await harness('context', second.id)).stdout).toMatch(
    new RegExp(`lessons +whole +\\d+ +lesson ${lessons[0].id}`),
  );
  expect((await harness('context', second.id, '--role', 'reviwer')).code).toBe(2);
  expect((await json('lessons', 'remove', lessons[0].id)).removed).toEqual(lessons);
  expect((await json('lessons', '--repo', '.')).lessons).toEqual([]);
  expect((await harness('lessons', 'remove')).code).toBe(2);
  expect((await json('notes', 'all', '--out', 'docs')).written).toContain(`issues/run-${first.id}.md`);
  expect((await json('init', '--docs')).docs.written).toContain('AGENTS.md');
});
