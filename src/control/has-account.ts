import type {Home} from '../core/home.js';
import {loadPolicy} from '../core/policy.js';
import {runtimeFor} from '../runtime/runtimes.js';

/** Whether there is a login or a provider that a model turn could use. */
export async function hasAccount({home, env}: {home: Home; env: NodeJS.ProcessEnv}): Promise<boolean> {
  const runtime = await runtimeFor();
  return (await runtime.account({env, policy: await loadPolicy(home)})).problem === null;
}
