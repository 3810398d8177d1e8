import {existsSync} from 'node:fs';
import {expect, onTestFinished, test} from 'vitest';
import {openControl} from '../../src/control/control.js';
import {startService} from '../../src/control/service-process.js';
import {setStage} from '../../src/demo/stage.js';
import {until} from '../support/scenario.js';

test('in the demo a task passes, one is repaired, one waits for approval and two collide', async () => {
  const {home, env, strike} = await setStage(0);
  const control = openControl({home, env});
  onTestFinished(async () => {
    await control.close();
    await strike();
    expect(existsSync(home.dir)).toBe(false);
  });

  await startService({home, env});
  await until(async () =>
    (await control.board()).runs.every(({bucket}) => bucket === 'ready' || bucket === 'needs_input'),
  );

  const reviews = await Promise.all((await control.board()).runs.map(({id}) => control.review(id)));
  const story = reviews.map(({run, turns}) => [
    run.goal,
    [run.state, turns.filter(({role}) => role === 'implementer').length],
  ]);
  expect(Object.fromEntries(story)).toMatchObject({
    'Document the webhooks': ['completed', 1],
    'Fix the invoice total': ['completed', 2],
    'Rotate the signing key': ['awaiting_approval', 1],
  });
  await until(async () => (await control.overlap()).pairs.length);
  expect((await control.overlap()).pairs).toMatchObject([{result: 'conflict', files: ['src/cart.js']}]);
});
