import {revivalAfter} from '../../engine/router/recovery.js';
import type {Store} from '../../engine/store.js';
import {tend} from '../../engine/tend.js';
import {readRun} from '../../runs/run-files.js';

/** An outage outlasts any short backoff, and would leave a night's queue as dead letters. They get a few later tries. */
export async function revive(store: Store, now = Date.now()): Promise<void> {
  for (const {id, since} of await store.queue.list({buckets: ['stopped'], states: ['dead_letter']})) {
    const wait = revivalAfter(readRun(store.home, id).state);
    if (wait === undefined || now < since + wait) continue;
    await tend(store, id, run => {
      if (run.state.state === 'dead_letter') run.record({type: 'run.unblocked'});
    });
  }
}
