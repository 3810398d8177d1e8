import type {RunView} from '../../core/generated/types.js';
import {loadPolicy} from '../../core/policy.js';
import {ceilingPause} from '../../engine/ceilings.js';
import type {Store} from '../../engine/store.js';
import {tend} from '../../engine/tend.js';
import {activePauses, endPause, readHome} from '../../runs/home-journal.js';
import {runtimeFor} from '../../runtime/runtimes.js';

async function endStaleLogins({home, env}: Store): Promise<void> {
  for (const pause of activePauses(home).filter(({kind}) => kind === 'login')) {
    const runtime = await runtimeFor(pause.provider?.split(':')[0]);
    const {provider, stamp, problem} = await runtime.account({env, policy: await loadPolicy(home)});
    if (!problem && (provider !== pause.provider || stamp !== pause.stamp)) await endPause(home, pause);
  }
}

/** Puts runs back in the queue once what held them is gone: a pause, a ceiling, or settings confirmed for another run. */
export async function unblock(store: Store): Promise<void> {
  const {home, queue} = store;
  await endStaleLogins(store);
  const paused = activePauses(home).map(({kind}) => kind as string);
  const free = await queue.list({errors: ['quota', 'login'].filter(kind => !paused.includes(kind))});
  const atCeiling = await queue.list({errors: ['ceiling']});
  for (const repo of new Set(atCeiling.map(run => run.repo))) {
    if (!(await ceilingPause(store, repo))) free.push(...atCeiling.filter(run => run.repo === repo));
  }
  const {confirmed} = readHome(home);
  const isConfirmed = ({wait, repo}: RunView): boolean => wait?.reasons[0]?.id === `sandbox:${confirmed.get(repo)}`;
  if (confirmed.size > 0) free.push(...(await queue.list({buckets: ['needs_input']})).filter(isConfirmed));
  for (const {id, state} of free) {
    await tend(store, id, run => {
      if (run.state.state === state) run.record({type: 'run.unblocked'});
    });
  }
}
