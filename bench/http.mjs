// The API beside a bare node:http server, and metrics with 100,000 stored runs beside the same with 1,000.
import {once} from 'node:events';
import {mkdtempSync, rmSync} from 'node:fs';
import {Agent, createServer, get} from 'node:http';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {text} from 'node:stream/consumers';
import {openRemote} from '../src/control/api/remote.ts';
import {openControl} from '../src/control/control.ts';
import {openHome} from '../src/core/home.ts';
import {entryOf} from '../src/engine/view.ts';
import {startApi} from '../src/http/server.ts';
import {initialState, PLAIN_TASK} from '../src/runs/fold/initial.ts';

const TOKEN = 'a-token-for-the-benchmark';
const OPEN = 300;
const ROUNDS = 15;

/** The index of a home in long use: a few hundred open runs, one in twenty stopped, and the rest landed. */
function entryAt(at) {
  const task = {...PLAIN_TASK, goal: `Task ${at}. ${'Details. '.repeat(30)}`, repo: `/work/repo${at % 7}`};
  const run = initialState(
    `r${String(at).padStart(11, '0')}`,
    {...task, branch: `agent/${at}`},
    {seq: 1, epoch: 0, at},
  );
  const ending = at % 20 === 0 ? {state: 'aborted'} : {state: 'completed', landedAt: at};
  return entryOf({state: at < OPEN ? run : {...run, ...ending}, end: 1});
}

async function medianMs(work, times = 1) {
  const timings = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    for (let time = 0; time < times; time++) await work();
    timings.push((performance.now() - start) / times);
  }
  return timings.sort((a, b) => a - b)[ROUNDS >> 1];
}

async function fetchText(agent, url) {
  const [response] = await once(get(url, {agent, headers: {authorization: `Bearer ${TOKEN}`}}), 'response');
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}`);
  return text(response);
}

async function bareMs(agent, body) {
  const server = createServer((_request, response) => response.end(body));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const ms = await medianMs(() => fetchText(agent, `http://127.0.0.1:${server.address().port}`), 100);
  server.close();
  return ms;
}

async function measure(runs) {
  const dir = mkdtempSync(join(tmpdir(), 'harness-bench-'));
  const control = openControl({home: openHome(dir), env: {HARNESS_API_TOKEN: TOKEN}});
  const agent = new Agent({keepAlive: true});
  const api = await startApi(openRemote(control), {host: '127.0.0.1', port: 0, allowHosts: []});
  const call = path => () => fetchText(agent, api.address.url + path);
  try {
    for (let from = 0; from < runs; from += 1000)
      await control.store.queue.put(Array.from({length: 1000}, (_, at) => entryAt(from + at)));
    const {mark} = await control.store.queue.changedSince();
    const oneRun = call('/runs/r00000000001');
    return {
      oneRun: await medianMs(oneRun, 100),
      bare: await bareMs(agent, await oneRun()),
      page: await medianMs(call('/runs')),
      metrics: await medianMs(call('/metrics')),
      filtered: await medianMs(call('/metrics?repo=repo3')),
      look: await medianMs(() => control.store.queue.changedSince(mark)),
    };
  } finally {
    agent.destroy();
    await api.close();
    await control.close();
    rmSync(dir, {recursive: true, force: true});
  }
}

export async function run({runs = 100_000} = {}) {
  const [few, many] = [await measure(1000), await measure(runs)];
  const grown = (name, key, target) => ({
    name: `${name}, ${runs} stored runs`,
    value: many[key],
    baseline: few[key],
    unit: 'ms',
    baselineName: '1000 stored runs',
    target,
  });
  return [
    {name: 'GET one run', value: many.oneRun, baseline: many.bare, unit: 'ms', baselineName: 'node:http', target: 4},
    grown('GET /runs', 'page', 2),
    grown('GET /metrics', 'metrics', 2),
    grown('GET /metrics?repo=', 'filtered', null),
    grown("One look of the stream's watcher", 'look', 3),
  ];
}
