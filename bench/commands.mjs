// Commands beside Node's own start, and with much stored beside little.
import {appendFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {openHome} from '../src/core/home.ts';
import {openStore} from '../src/engine/store.ts';
import {entryOf} from '../src/engine/view.ts';
import {newRunId} from '../src/runs/ids.ts';
import {readRun, traceOf} from '../src/runs/run-files.ts';
import {interleaved, timed, withShop} from './shop.mjs';

const ROUNDS = 15;
const STORED = 100_000;

/** Puts copies of a run in the index, which is all that `status` and a claim read. */
async function indexCopies({home, queue}, id, count) {
  const entry = entryOf(readRun(home, id));
  const copy = () => {
    const copyId = newRunId('', null);
    return {...entry, root: copyId, view: {...entry.view, id: copyId}};
  };
  await queue.put(Array.from({length: count}, copy));
}

async function claimTime({queue}) {
  const claim = async () => {
    const lease = await queue.claim({worker: 'bench', now: Date.now(), maxPerRepo: 30, maxWaitingForReview: null});
    await lease.release();
  };
  return (await interleaved(9, claim))[0];
}

export const run = () =>
  withShop(async ({repo, env, exec, harness}) => {
    const store = openStore(openHome(env.HARNESS_HOME), env);
    const {id} = JSON.parse(await harness('run', 'Set the part to 100', '--json'));
    const {id: waiting} = JSON.parse(await harness('add', 'Wait', '--json'));
    const node = () => exec(process.execPath, ['-e', '0']);
    const status = () => harness('status', '--limit', '10');
    const [bare, few, add, act] = await interleaved(
      ROUNDS,
      node,
      status,
      () => harness('add', 'Another'),
      () => harness('priority', waiting, '1'),
    );

    writeFileSync(
      join(repo, 'batch.json'),
      JSON.stringify({tasks: Array.from({length: 1000}, (_, n) => ({goal: `Task ${n}`}))}),
    );
    const batch = await timed(() => harness('batch', 'batch.json'));

    const line = `${JSON.stringify({v: 1, seq: 2, epoch: 1, at: 1, type: 'run.released', why: 'x'.repeat(940)})}\n`;
    const tailOf = async (run, megabytes) => {
      appendFileSync(traceOf(join(store.home.runs, run)).path, line.repeat(megabytes * 1024));
      return () => harness('tail', run);
    };
    const [long, short] = await interleaved(7, await tailOf(id, 100), await tailOf(waiting, 1));

    const claimFew = await claimTime(store);
    await indexCopies(store, JSON.parse(await harness('run', 'Set the part to 100', '--json')).id, STORED);
    const claimMany = await claimTime(store);
    const [bareAgain, many] = await interleaved(ROUNDS, node, status);
    await store.queue.close();

    const besideNode = (name, value, target = 3) => ({
      name,
      value,
      baseline: bare,
      unit: 'ms',
      baselineName: '`node -e 0`',
      target,
    });
    return [
      besideNode('`status`', few),
      besideNode('`add`', add),
      besideNode('An action on a run (`priority`)', act),
      besideNode('`batch` of 1,000 tasks', batch, null),
      {
        name: '`status` with 100,000 runs',
        value: many,
        baseline: (few * bareAgain) / bare,
        unit: 'ms',
        baselineName: 'with 10',
        target: 1.5,
      },
      {
        name: 'A claim with 100,000 finished runs',
        value: claimMany,
        baseline: claimFew,
        unit: 'ms',
        baselineName: 'with 1',
        target: 1.5,
      },
      {
        name: '`tail` of a 100 MB journal',
        value: long,
        baseline: short,
        unit: 'ms',
        baselineName: 'of 1 MB',
        target: 1.5,
      },
    ];
  });
