import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {beforeEach, expect, test} from 'vitest';
import {serviceView} from '../../../src/service/presence.js';
import {held, scenario, until, wrote} from '../../support/scenario.js';
import {isAlive, needsTmux, shellWith, TUI} from './terminal.js';

beforeEach(needsTmux);

/** A run whose agent waits for the test. */
async function workInHand() {
  const world = await scenario();
  const turn = held({files: {'a.md': 'a\n'}, say: ['Said while nobody watched.']});
  world.model.says('implementer', [turn.step, wrote('Done.')]);
  const {id} = await world.json('add', 'Write a page');
  return {...world, turn, id, service: () => serviceView(world.home)};
}

test.for([
  ['with SIGHUP', (screen: string) => screen],
  // The hang-up goes to the session's leader alone, and this one neither dies nor passes it on.
  ['without SIGHUP', (screen: string) => `trap '' HUP; exec sh -c "${screen.replaceAll('$', '\\$')}; :"`],
] as const)('when the terminal goes away %s, the screen exits and the work is finished', async ([, wrap]) => {
  const world = await workInHand();
  const pidFile = join(world.root, 'pid');
  const room = await shellWith(world, wrap(`sh -c 'echo $$ > ${pidFile}; exec ${TUI}'`));
  await until(() => world.turn.arrivals > 0);
  const pid = Number(readFileSync(pidFile, 'utf8'));
  expect(isAlive(pid)).toBe(true);

  await room.close();
  expect(isAlive(pid)).toBe(false);
  world.turn.open();
  await world.reaches(world.id, 'completed');
  await until(() => world.service().state === 'stopped');

  const again = await shellWith(world, TUI, {width: 160, height: 48});
  await again.shows(/0\/3 busy[\s\S]*queued: Write a page[\s\S]*Said while nobody watched[\s\S]*committed/);
});

test('q offers to keep work running; a room that only attached just leaves', async () => {
  const world = await workInHand();
  const room = await shellWith(world);
  await until(() => world.turn.arrivals > 0);
  const {pid} = world.service();
  room.press('q');
  await room.shows('Quit with 1 run in hand?');
  room.press('y');
  await room.shows('The service works on');

  world.turn.open();
  room.enter(TUI);
  await room.shows('committed');
  room.press('q');
  expect(await room.isRestored()).toBe(true);
  expect(world.service()).toMatchObject({state: 'running', pid});
});

test('with another room open q leaves the service alone, and s stops it otherwise', async () => {
  const world = await workInHand();
  world.setPolicy('service', {drain_timeout: '0s'});
  const first = await shellWith(world);
  await until(() => world.turn.arrivals > 0);
  const second = await shellWith(world);
  await second.shows('1/3 busy');
  first.press('q');
  expect(await first.isRestored()).toBe(true);

  // The second room starts the next service, and so owns it.
  const {pid} = world.service();
  process.kill(pid as number, 'SIGKILL');
  await until(() => ![pid, null].includes(world.service().pid));
  await second.shows('1/3 busy');
  second.press('q');
  await second.shows('in hand?');
  second.press('s');
  await until(() => world.service().state === 'stopped');
  expect((await world.json('status', world.id)).state).toBe('queued');
});
