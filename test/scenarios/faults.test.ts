import {execFileSync} from 'node:child_process';
import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {installed} from '../../src/core/install.js';
import {storeIn} from '../queue/support.js';
import {processesOf} from '../support/processes-of.js';
import {scenario, until, wrote} from '../support/scenario.js';

test('a service killed at every step boundary ends its task once, and repeats no finished turn', {
  timeout: 400_000,
}, async () => {
  const {root, repo, model, json, start, events, branches, checkout} = await scenario({
    project: {setup: 'true', checks: {test: './check.sh'}},
  });
  const before = checkout();
  const isRepair = ({prompt}) => prompt.includes('total is wrong');
  model.says('implementer', [call => ({files: {'total.js': isRepair(call) ? 'right\n' : 'WRONG\n'}}), wrote()]);
  const {id, branch} = await json('add', 'Fix the total');
  const env = {
    CRASH_POINTS: join(root, 'points'),
    NODE_OPTIONS: `--import=${installed('test/support/crash-points.mjs')}`,
  };
  writeFileSync(env.CRASH_POINTS, '');

  while ((await start(['serve', '--until-idle'], {env}).done).code === null);

  expect(readFileSync(env.CRASH_POINTS, 'utf8').split('\n')).toEqual(
    expect.arrayContaining([
      'before workspace.ready',
      'after turn.finished implementer',
      'after router.decision repair',
      'before effect.done',
      'before run.completed',
    ]),
  );
  expect((await json('status')).runs).toMatchObject([{id, state: 'completed', error: null}]);
  expect([
    branches(),
    repo.git('rev-list', '--count', `main..${branch}`),
    repo.git('show', `${branch}:total.js`),
  ]).toEqual([[branch], '1', 'right']);
  const outcomes = events(id).filter(({type, usage}) => usage || ['run.completed', 'step.failed'].includes(type));
  expect(outcomes.map(({type, role}) => role ?? type)).toEqual([
    'implementer',
    'implementer',
    'reviewer',
    'run.completed',
  ]);
  expect(checkout()).toEqual(before);
  await until(() => processesOf(root).length === 0);
});

// `npm run soak` runs this test at full size.
const SIZE = process.env.SOAK
  ? {tasks: 1000, kills: 200, freezes: 5, freezeMs: 20_000}
  : {tasks: 10, kills: 7, freezes: 1, freezeMs: 6000};

test('a service killed and frozen at random moments loses, doubles and orphans nothing', {
  timeout: 7_200_000,
}, async () => {
  const policies = {recovery: {stall_timeout: `${SIZE.freezeMs * 5}ms`}};
  const {root, home, repo, model, start, events, branches} = await scenario({policies, record: false});
  model.says('implementer', [
    ({prompt}) => {
      const page = Number(/Page (\d+)/.exec(prompt)[1]);
      return {files: {[page % 5 ? `docs/${page}.md` : `part${page}.js`]: 'text\n'}};
    },
    wrote(),
  ]);
  const input = JSON.stringify({tasks: Array.from({length: SIZE.tasks}, (_, n) => ({goal: `Page ${n}`}))});
  const {runs} = JSON.parse((await start(['batch', '-', '--json'], {input}).done).stdout);
  const {queue} = storeIn(home);
  const finished = async () => (await queue.totals()).counts.ready;
  const moments = fc.sample(fc.noBias(fc.integer({min: 0, max: 1500})), {
    seed: Number(process.env.SEED ?? 6),
    numRuns: SIZE.kills,
  });
  const serve = () => start(['serve', '--until-idle']);

  // The faults are spread over the first half of the tasks. One service then does the rest, to show its memory.
  let service = serve();
  let kills = 0;
  for (const [fault, moment] of moments.entries()) {
    await until(
      async () =>
        service.output.stderr !== '' && (await finished()) >= Math.floor((fault / SIZE.kills) * (SIZE.tasks / 2)),
    );
    await sleep(moment);
    if (fault % Math.ceil(SIZE.kills / SIZE.freezes) === 1) {
      service.child.kill('SIGSTOP');
      await sleep(SIZE.freezeMs);
      service.child.kill('SIGCONT');
      await sleep(moment);
    }
    service.child.kill('SIGKILL');
    if ((await service.done).code === null) kills++;
    service = serve();
  }
  const memory = [];
  for (let tenth = 6; tenth <= 9 && process.env.SOAK; tenth += 0.5) {
    await until(async () => (await finished()) >= (SIZE.tasks * tenth) / 10, 1_800_000);
    memory.push(Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(service.child.pid)])) / 1024));
  }
  expect((await service.done).code).toBe(0);

  await until(() => processesOf(root).length === 0, 10_000).catch(() => {});
  const count = (id, type) => events(id).filter(event => event.type === type).length;
  const commits = branch => Number(repo.git('rev-list', '--count', `main..${branch}`));
  const made = new Set(branches());
  const report = {
    lost: runs.filter(({id, branch}) => count(id, 'run.completed') === 0 || !made.has(branch)).length,
    doubled: runs.filter(
      ({id, branch}) =>
        count(id, 'run.completed') > 1 || count(id, 'work.reported') > 1 || (made.has(branch) && commits(branch) > 1),
    ).length,
    orphaned: processesOf(root).length,
    failedSteps: runs.flatMap(({id}) => events(id).flatMap(({failure}) => failure?.message ?? [])),
  };
  const takenOver = runs.reduce((sum, {id}) => sum + count(id, 'run.released'), 0);
  if (process.env.SOAK)
    console.log({tasks: SIZE.tasks, kills, freezes: SIZE.freezes, takenOver, ...report, serviceMegabytes: memory});
  expect(report).toEqual({lost: 0, doubled: 0, orphaned: 0, failedSteps: []});
  expect(takenOver).toBeGreaterThan(0);
});
