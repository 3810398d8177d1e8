import {execFile} from 'node:child_process';
import {readdirSync, readFileSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {promisify} from 'node:util';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {openHome} from '../../src/core/home.js';
import {installed} from '../../src/core/install.js';
import {holding} from '../../src/engine/held-run.js';
import {addRuns} from '../../src/engine/intake.js';
import {reconcile} from '../../src/engine/reindex.js';
import {PLAIN_TASK} from '../../src/runs/fold/initial.js';
import {newRunId} from '../../src/runs/ids.js';
import {makeWorld} from '../support/world.js';
import {ANYTHING, queued, storeIn} from './support.js';

const finish = (store, lease) =>
  holding(store, lease, async run => run.record({type: 'run.completed', commit: null, landing: null}));

async function drainOrder(store, claim = ANYTHING) {
  const order = [];
  for (let lease = await store.queue.claim(claim); lease; lease = await store.queue.claim(claim)) {
    order.push(lease.runId);
    await finish(store, lease);
  }
  return order;
}

test('in any interleaving each run is claimed once, within its limit, after what it follows, by priority and age', async () => {
  const {root} = makeWorld();
  let homes = 0;
  const task = fc.record({
    repo: fc.constantFrom('/a', '/b', '/c'),
    priority: fc.integer({min: -1, max: 1}),
    follows: fc.option(fc.nat(), {freq: 2}),
  });
  const property = fc.asyncProperty(
    fc.array(task, {minLength: 1, maxLength: 10}),
    fc.integer({min: 1, max: 3}),
    fc.infiniteStream(fc.nat()),
    async (tasks, maxPerRepo, numbers) => {
      const store = storeIn(openHome(join(root, `home-${homes++}`)));
      const waiting = [];
      for (const {follows, ...fields} of tasks) {
        const after = follows === null || waiting.length === 0 ? [] : [waiting[follows % waiting.length].id];
        waiting.push({...fields, after, id: (await queued(store, {...fields, after}))[0]});
      }
      const [held, done] = [[], []];
      while (done.length < tasks.length) {
        const eligible = waiting.filter(
          ({repo, after}) =>
            after.every(id => done.includes(id)) && held.filter(run => run.repo === repo).length < maxPerRepo,
        );
        const lease = await store.queue.claim({...ANYTHING, maxPerRepo});
        expect(lease === undefined).toBe(eligible.length === 0);
        if (lease) {
          const run = eligible.find(({id}) => id === lease.runId);
          expect(run).toBe(eligible.filter(({repo}) => repo === run.repo).sort((a, b) => b.priority - a.priority)[0]);
          held.push({...waiting.splice(waiting.indexOf(run), 1)[0], lease});
        }
        if (lease && numbers.next().value % 2) continue;
        const [{id, lease: ending}] = held.splice(numbers.next().value % held.length, 1);
        await finish(store, ending);
        done.push(id);
      }
      expect((await store.queue.totals()).counts).toMatchObject({queued: 0, ready: tasks.length});
    },
  );
  await fc.assert(property, {seed: 11, numRuns: 25});
});

test('repositories of equal priority take turns, and one of low priority does not starve', async () => {
  const store = storeIn(makeWorld().home);
  await queued(store, ...Array(20).fill({repo: '/urgent', priority: 50}));
  const [patient] = await queued(store, {repo: '/patient', priority: -50});
  expect((await drainOrder(store)).indexOf(patient)).toBe(8);

  const [a1, a2] = await queued(store, {repo: '/a'}, {repo: '/a'});
  const [b1, b2] = await queued(store, {repo: '/b'}, {repo: '/b'});
  expect(await drainOrder(store)).toEqual([a1, b1, a2, b2]);
});

test('the cap on runs waiting for review counts those under way', async () => {
  const store = storeIn(makeWorld().home);
  await queued(store, {}, {}, {});
  const claim = {...ANYTHING, maxWaitingForReview: 2};

  const leases = [await store.queue.claim(claim), await store.queue.claim(claim), await store.queue.claim(claim)];

  expect(leases.map(Boolean)).toEqual([true, true, false]);
  await Promise.all(leases.map(lease => lease?.release()));
});

test('several processes claiming at once never exceed a limit or share a run', async () => {
  const {root, home, env} = makeWorld();
  const store = storeIn(home);
  const ids = await queued(
    store,
    ...Array(40).fill({repo: '/own-limit', maxParallel: 2}),
    ...Array(40).fill({repo: '/default'}),
  );
  const record = join(root, 'record');
  const argv = ['--import', 'tsx', installed('test/queue/claimer.ts'), home.dir, record];

  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, argv, {env})));

  const lines = readFileSync(record, 'utf8')
    .trim()
    .split('\n')
    .map(line => line.split(' '));
  const [now, most] = [{}, {}];
  for (const [change, repo] of lines) {
    now[repo] = (now[repo] ?? 0) + Number(change);
    most[repo] = Math.max(most[repo] ?? 0, now[repo]);
  }
  expect(most).toEqual({'/own-limit': 2, '/default': 3});
  expect(lines.flatMap(([change, , id]) => (change === '1' ? [id] : [])).sort()).toEqual(ids.sort());
});

test.each([
  ['deleted', path => rmSync(path)],
  ['overwritten', path => writeFileSync(path, 'not a database '.repeat(1000))],
  [
    'damaged within',
    path =>
      writeFileSync(
        path,
        Buffer.concat([readFileSync(path).subarray(0, 4096), Buffer.alloc(statSync(path).size - 4096, 7)]),
      ),
  ],
])('a queue.db that was %s is rebuilt from the runs', async (_how, damage) => {
  const {home} = makeWorld();
  const store = storeIn(home);
  const [first, second] = await queued(store, {priority: 1}, {});
  await finish(store, await store.queue.claim(ANYTHING));
  const before = await store.queue.list({});
  await store.queue.close();

  damage(join(home.dir, 'queue.db'));

  expect(await store.queue.list({})).toEqual(before);
  expect(before.map(({id, state}) => [id, state])).toEqual([
    [second, 'queued'],
    [first, 'completed'],
  ]);
  expect(await drainOrder(store)).toEqual([second]);
});

test('a lease outlives the database, and one that was dropped is found', async () => {
  const {home} = makeWorld();
  const [store, other] = [storeIn(home), storeIn(home)];
  const [id] = await queued(store, {});
  const lease = await store.queue.claim(ANYTHING);

  rmSync(join(home.dir, 'queue.db'));
  expect([await other.queue.claim(ANYTHING), await other.queue.lease(id, 'other')]).toEqual([undefined, undefined]);
  await finish(store, lease);
  expect((await other.queue.find(id))[0].state).toBe('completed');

  const dropped = await store.queue.lease(id, 'doomed');
  expect(await other.queue.abandoned()).toEqual([]);
  await dropped.release();
  expect(await other.queue.abandoned()).toEqual([id]);
});

test('the queue says which journals have grown since a mark, and that it cannot once its index is built anew', async () => {
  const {home} = makeWorld();
  const store = storeIn(home);
  const [id] = await queued(store, {}, {});
  const [{mark}, before] = [await store.queue.changedSince(undefined), await store.queue.ends()];
  await finish(store, await store.queue.lease(id, 'w1'));
  const [added] = await queued(store, {});
  const [later, ends] = [await store.queue.changedSince(mark), await store.queue.ends()];
  expect(later.grown).toEqual([
    {id, start: before.get(id), end: ends.get(id)},
    {id: added, start: 0, end: ends.get(added)},
  ]);
  expect((await store.queue.changedSince(later.mark)).grown).toEqual([]);
  rmSync(join(home.dir, 'queue.db'));
  expect((await store.queue.changedSince(mark)).grown).toBeNull();
});

test('a batch that was cut off half way is not there, after a rebuild either, and can be sent again', async () => {
  const {home} = makeWorld();
  const store = storeIn(home);
  const batch = id =>
    ['a', 'b'].map(key => ({
      id: newRunId('/shop', key),
      task: {...PLAIN_TASK, goal: key, repo: '/shop', batch: id},
      attachments: [],
    }));
  const crashOnSecond = async ({task}) => expect(task.goal).toBe('a');

  await expect(addRuns(store, batch('first'), String, crashOnSecond)).rejects.toThrow();
  expect([readdirSync(home.runs).length, await store.queue.list({})]).toEqual([1, []]);
  await reconcile(home, store.queue);
  expect(await store.queue.list({})).toEqual([]);

  expect((await addRuns(store, batch('second'), String)).map(({isNew}) => isNew)).toEqual([true, true]);
  expect(await drainOrder(store)).toHaveLength(2);
});
