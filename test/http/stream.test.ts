import {expect, test} from 'vitest';
import {LIMITS} from '../../src/core/limits.js';
import {tend} from '../../src/engine/tend.js';
import {queued} from '../queue/support.js';
import {until} from '../support/scenario.js';
import {apiWorld} from './rig.js';

const told = frames => frames.map(({event, data}) => [event, data.type ?? data.state].filter(Boolean).join(' '));

/** Adds lines of about 8 KB to a run's journal. */
const chatter = (store, id: string, count: number) =>
  tend(store, id, run => run.record(...Array(count).fill({type: 'run.released', why: 'x'.repeat(8000)})));

test('readers hear of each event and state once, and one that comes back misses nothing', async () => {
  const {stream, post, store} = await apiWorld();
  const [old] = await queued(store, {});
  const [all, one] = [await stream(), await stream(`/events?run=${old.slice(0, 5)}`)];
  const {id} = (await post('/tasks', {goal: 'Go'})).body;
  await until(() => all.frames.length === 3);
  await post(`/runs/${old}/abort`);
  await until(() => all.frames.length === 5 && one.frames.length === 3);
  expect(told(all.frames)).toEqual(['ready', 'event run.created', 'run queued', 'event action.taken', 'run aborted']);
  expect(told(one.frames)).toEqual(['ready', 'event action.taken', 'run aborted']);

  for (const {response} of [all, one]) response.destroy();
  await post(`/runs/${id}/abort`);
  const back = await stream('/events', all.frames.at(-1).id);
  await until(() => back.frames.length === 3);
  expect(told(back.frames)).toEqual(['ready', 'event action.taken', 'run aborted']);
  expect(back.frames[2].data.id).toBe(id);

  for (const lastId of ['0badf00d-2', 'nonsense', `${all.frames[0].id}000`]) {
    const {frames} = await stream('/events', lastId);
    expect((await until(() => frames[0])).event).toBe('reset');
  }
});

test('a reader that falls behind is told so, and holds nobody up', async () => {
  const {stream, store} = await apiWorld();
  const [id] = await queued(store, {});
  const [slow, quick] = [await stream(), await stream()];
  slow.response.pause();
  const [rounds, lines] = [8, LIMITS.apiStreamBacklog / 2];
  for (let round = 1; round <= rounds; round++) {
    await chatter(store, id, lines);
    await until(() => quick.frames.some(({data}) => data.seq === 1 + round * lines));
  }
  expect(quick.frames.filter(({event}) => event === 'event')).toHaveLength(rounds * lines);
  slow.response.resume();
  await until(() => slow.frames.some(({event}) => event === 'reset'));
  expect(slow.frames.length).toBeLessThan(rounds * lines - LIMITS.apiStreamBacklog);
});

test('streams are limited in number, free their place when they go, and end with the server', async () => {
  const {stream, call, get, api} = await apiWorld();
  await call('HEAD', '/events');
  const open = await Promise.all(Array.from({length: LIMITS.apiStreams}, () => stream()));
  expect(open.map(({response}) => response.statusCode)).toEqual(Array(LIMITS.apiStreams).fill(200));
  expect((await get('/events')).refusal).toBe('429 too-many-streams');
  open[0].response.destroy();
  await until(async () => (await stream()).response.statusCode === 200);
  await api.close();
  await Promise.all(open.map(({ended}) => ended));
});
