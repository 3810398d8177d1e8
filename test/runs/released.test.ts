import {cpSync} from 'node:fs';
import {expect, test} from 'vitest';
import {openControl} from '../../src/control/control.js';
import {installed} from '../../src/core/install.js';
import {makeWorld} from '../support/world.js';

// The journals of a real run of the demo, with its scripted model. They never change: every later release must open them.
test('a home of format 1 opens whole', async () => {
  const {home, env} = makeWorld();
  cpSync(installed('test/runs/format-1'), home.dir, {recursive: true});
  const control = openControl({home, env});

  const {runs, repos} = await control.board();
  const reviews = await Promise.all(runs.map(({id}) => control.review(id)));
  await control.close();

  expect(repos).toEqual(['/demo/shop']);
  expect(
    reviews.map(({run, spent, verdicts}) => [run.goal, run.state, run.risk, spent.turns, verdicts.length]),
  ).toEqual([
    ['Rotate the signing key', 'awaiting_approval', 'high', 4, 3],
    ['Fix the invoice total', 'completed', 'low', 3, 3],
  ]);
});
