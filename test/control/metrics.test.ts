import {appendFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {metricsText} from '../../src/cli/print/metrics.js';
import {metrics} from '../../src/control/metrics/metrics.js';
import {runDir} from '../../src/core/home.js';
import {holding} from '../../src/engine/held-run.js';
import {deliver, tend} from '../../src/engine/tend.js';
import {entryOf} from '../../src/engine/view.js';
import {initialState, PLAIN_TASK} from '../../src/runs/fold/initial.js';
import {recordHome} from '../../src/runs/home-journal.js';
import {queued, storeIn} from '../queue/support.js';
import {until} from '../support/scenario.js';
import {makeWorld, writeFiles} from '../support/world.js';

const choice = {runtime: 'codex', profile: 'terra', model: null, effort: null, reason: '', escalated: false};
const turn = (tokens: number) => [
  {type: 'turn.started', role: 'implementer', number: 1, choice},
  {type: 'turn.finished', role: 'implementer', usage: {input: tokens, cached: 0, output: 0}, ms: 5},
];

test('metrics show each part of a home, whole or filtered', async () => {
  const {home} = makeWorld();
  const store = storeIn(home);
  writeFiles(home.policies, {'service.yaml': 'tokens: {per_repo: {day: 9000}}'});
  for (const root of ['/shop', '/api'])
    await recordHome(home, {type: 'repo.registered', repo: {root, commonDir: '', remote: null, publish: 'ask'}});
  const [working, asking, stopped, low, high] = await queued(
    store,
    {branch: 'agent/total'},
    {repo: '/api'},
    {},
    {branch: 'agent/total-2'},
    {repo: '/api', priority: 3, goal: 'Clear \u001b[2J the screen'},
  );
  const wait = {kind: 'question', text: 'Which database?', tree: null, reasons: [], options: []};
  await tend(store, asking, run =>
    run.record(...turn(30), {type: 'router.decision', rule: 'question', step: {type: 'ask', wait}}),
  );
  await deliver(store, stopped, 'ada', {type: 'abort', run: stopped});

  await holding(store, await store.queue.lease(working, 'w2'), async run => {
    run.record({type: 'run.claimed', worker: 'w2'}, ...turn(500));
    await until(async () => (await store.queue.working()).length);
    const all = await metrics(store);
    expect(all).toMatchObject({
      runs: {counts: {queued: 2, running: 1, needs_input: 1, stopped: 1, ready: 0}, tokens: 530},
      workers: [{id: 'w2', run: working}],
      queue: {depth: 2, next: [{run: high}, {run: low}]},
      leases: [{run: working, worker: 'w2', epoch: 1}],
      budgets: {
        runs: [
          {run: working, spent: {tokens: 500}},
          {run: asking, spent: {tokens: 30}},
        ],
      },
      exceptions: {count: 2, runs: [{run: asking, code: 'question', message: wait.text}, {code: 'aborted'}]},
    });
    expect(all.budgets.windows.filter(({window}) => window === 'day')).toMatchObject([
      {repo: null, tokens: 530, ceiling: null},
      {repo: '/shop', tokens: 500, ceiling: 9000},
      {repo: '/api', tokens: 30, ceiling: 9000},
    ]);
    expect(await metrics(store, {repo: 'api'})).toMatchObject({
      runs: {counts: {queued: 1, running: 0, needs_input: 1, stopped: 0}, tokens: 30},
      workers: [],
      leases: [],
      budgets: {windows: [{repo: null}, {repo: null}, {repo: '/api'}, {repo: '/api'}]},
    });
    expect((await metrics(store, {branch: 'total'})).runs.counts).toMatchObject({queued: 1, running: 1, stopped: 0});
    expect(await metrics(store, {worker: 'w2'})).toMatchObject({queue: {depth: 0}, leases: [{run: working}]});
    expect(await metrics(store, {worker: 'w1'})).toMatchObject({workers: [], leases: []});

    const text = metricsText(await metrics(store, {limit: 1}));
    expect(text).toMatch(/api: Clear the screen\n {2}… and 1 more/);
    expect(text).toMatch(/500 of 9k tokens +shop/);

    appendFileSync(`${runDir(home, asking)}/workflow_trace.jsonl`, 'not json\n');
    expect((await metrics(store)).budgets.runs).toMatchObject([{run: working}]);
  });
});

test('a large home is counted exactly under a filter, paged to its end, and too much change to tell is said so', async () => {
  const store = storeIn(makeWorld().home);
  const {mark} = await store.queue.changedSince(undefined);
  const many = 5002;
  const stateOf = (at: number) =>
    initialState(`r${at}`, {...PLAIN_TASK, repo: at ? '/shop' : '/api'}, {seq: 1, epoch: 0, at});
  await store.queue.put(Array.from({length: many}, (_, at) => entryOf({state: stateOf(at), end: 1})));
  expect((await metrics(store)).runs.counts.queued).toBe(many);
  expect((await metrics(store, {repo: 'shop'})).runs.counts.queued).toBe(many - 1);
  expect(await store.queue.list({offset: many - 1, limit: 2})).toMatchObject([{id: `r${many - 1}`}]);
  expect((await store.queue.changedSince(mark)).grown).toBeNull();
});
