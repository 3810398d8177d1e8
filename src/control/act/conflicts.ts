import {badInput} from '../../core/errors.js';
import type {Task} from '../../core/generated/types.js';
import {shortId} from '../../core/text.js';
import type {Store} from '../../engine/store.js';
import {readRun} from '../../runs/run-files.js';

/** A checkout holds one in-place run at a time. */
export async function assertCheckoutFree({queue}: Store, {task}: {readonly task: Task}): Promise<void> {
  if (!task.inPlace) return;
  const [other] = await queue.list({
    repo: task.repo,
    inPlace: true,
    buckets: ['queued', 'running', 'testing', 'needs_input'],
    limit: 1,
  });
  if (!other) return;
  throw badInput(
    'checkout-taken',
    `Run ${shortId(other.id)} already works in this checkout.`,
    'Wait for it, or add a task without --in-place.',
  );
}

/** Whether a finished run may go on depends on other runs too. */
export async function assertReopenable(store: Store, id: string): Promise<void> {
  const {state} = readRun(store.home, id);
  await assertCheckoutFree(store, state);
  const parent = state.task.parent?.run;
  if (!parent || !readRun(store.home, parent).state.children.some(child => child.id === id && child.isJoined)) return;
  const next = `Ask the parent for what is missing, with \`harness steer\` or \`harness revise ${shortId(parent)}\`.`;
  throw badInput('parent-went-on', 'Its parent has gone on, and would never take a further patch from it.', next);
}
