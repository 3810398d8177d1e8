import {badInput} from '../../core/errors.js';
import type {RunView} from '../../core/generated/types.js';
import type {Store} from '../../engine/store.js';

/** Any unique prefix names a run. */
export async function findRun({queue}: Store, ref: string): Promise<RunView> {
  const prefix = ref.trim().toLowerCase();
  const [run, ...others] = prefix === '' ? [] : await queue.find(prefix);
  if (!run) throw badInput('no-such-run', `No run starts with "${ref}".`, '`harness status` lists the runs.');
  if (others.length === 0) return run;
  const ids = [run, ...others].map(({id}) => id).join(', ');
  throw badInput('ambiguous-run', `Several runs start with "${ref}": ${ids}.`, 'Give more of the id.');
}
