// Claims runs as fast as it can, and notes in a shared file when it holds each.
import {appendFileSync} from 'node:fs';
import {setTimeout as sleep} from 'node:timers/promises';
import {openHome} from '../../src/core/home.js';
import {holding} from '../../src/engine/held-run.js';
import {openStore} from '../../src/engine/store.js';

const [home, record] = process.argv.slice(2);
const store = openStore(openHome(home), {});

async function work(worker) {
  while ((await store.queue.totals()).counts.queued > 0) {
    const lease = await store.queue.claim({worker, now: Date.now(), maxPerRepo: 3, maxWaitingForReview: null});
    if (!lease) await sleep(1);
    else {
      await holding(store, lease, async run => {
        appendFileSync(record, `1 ${run.state.task.repo} ${run.state.id}\n`);
        await sleep(30);
        appendFileSync(record, `-1 ${run.state.task.repo} ${run.state.id}\n`);
        run.record({type: 'run.completed', commit: null, landing: null});
      });
    }
  }
}

await Promise.all(['a', 'b', 'c'].map(work));
