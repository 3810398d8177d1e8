// Whole tasks through the real Codex binary, beside a bare script that does the same work.
import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {installed} from '../src/core/install.ts';
import {interleaved, median, timed, withShop} from './shop.mjs';

const GOAL = 'Set the part to 100';
const baselineName = 'bare script';

export const run = () =>
  withShop(async ({root, env, model, pace, exec, harness}) => {
    const bare = (count, atOnce) => exec(process.execPath, [installed('bench', 'bare.mjs'), count, atOnce]);
    async function kilobytesOf(work) {
      const before = model.calls.length;
      await work();
      return model.calls.slice(before).reduce((sum, {bytes}) => sum + bytes, 0) / 1024;
    }
    const one = [() => harness('run', GOAL), () => bare(1, 1)];
    const [sent, bareSent] = [await kilobytesOf(one[0]), await kilobytesOf(one[1])];
    const [alone, bareAlone] = await interleaved(7, ...one);

    await harness('service', 'start');
    const [starts, worktrees] = [[], []];
    for (let round = 0; round < 7; round++) {
      const {id} = JSON.parse(await harness('run', GOAL, '--json'));
      const events = readFileSync(join(env.HARNESS_HOME, 'runs', id, 'workflow_trace.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map(JSON.parse);
      starts.push(events.find(({type}) => type === 'turn.started').at - events[0].at);
      worktrees.push(
        await timed(() => exec('git', ['worktree', 'add', '-q', '--detach', join(root, `plain-${round}`)])),
      );
    }
    await harness('service', 'stop');

    pace.turnMs = 2000;
    writeFileSync(join(root, 'shop', 'batch.json'), JSON.stringify({tasks: Array(30).fill({goal: GOAL})}));
    const queue = () => harness('batch', 'batch.json').then(() => harness('serve', '--until-idle', '--workers', '5'));
    const [many, bareMany] = await interleaved(1, queue, () => bare(30, 5));
    const {counts} = JSON.parse(await harness('status', '--json'));
    if (counts.ready !== 45) throw new Error(`Not every task completed: ${JSON.stringify(counts)}`);

    const worktree = median(worktrees);
    return [
      {
        name: '`harness run`, small code task, instant model',
        value: alone,
        baseline: bareAlone,
        unit: 'ms',
        baselineName,
        target: 1.5,
      },
      {name: 'Bytes sent to the model for it', value: sent, baseline: bareSent, unit: 'KB', baselineName, target: 0.8},
      {
        name: "From `add` to the agent's turn, service running",
        value: median(starts),
        baseline: worktree + 100,
        unit: 'ms',
        baselineName: '`git worktree add` + 100 ms',
        target: 1,
      },
      {
        name: '30 tasks on 5 workers, 2-second turns',
        value: many / 1000,
        baseline: bareMany / 1000,
        unit: 's',
        baselineName,
        target: 1.1,
      },
    ];
  });
