import {MessageChannel} from 'node:worker_threads';
import {expect, onTestFinished, test} from 'vitest';
import type {Control} from '../../src/control/types.js';
import {HarnessError} from '../../src/core/errors.js';
import {connect, serve} from '../../src/tui/thread/bridge.js';
import {memoryControl} from './memory-control.js';

function across(open: () => Control): Control {
  const {port1, port2} = new MessageChannel();
  onTestFinished(() => port1.close());
  serve(port1, open);
  return connect<Control>(port2);
}

test('changes are signalled, and what has not changed keeps its identity', async () => {
  const {control, change} = memoryControl();
  const remote = across(() => control);
  const first = await remote.board();
  expect(await remote.board()).toBe(first);

  await new Promise<void>(resolve => {
    remote.watch(resolve);
    change({workers: []});
  });
  const second = await remote.board();
  expect(second).toEqual(await control.board());
  expect(second.runs).toBe(first.runs);
});

test('a refusal keeps its parts, also when the target cannot be opened', async () => {
  const problem = {code: 'home-unusable', message: 'No home.', next: 'Make one.'};
  const remote = across(() => {
    throw new HarnessError(problem);
  });
  const error = await remote.board().catch(each => each);
  expect(error).toBeInstanceOf(HarnessError);
  expect(error).toMatchObject(problem);
});
