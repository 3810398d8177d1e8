import {expect, onTestFinished, test, vi} from 'vitest';
import type {ServiceView} from '../../../src/core/generated/types.js';
import {callForAttention} from '../../../src/tui/state/attention.js';
import {embedService} from '../../../src/tui/state/embed-service.js';
import {loadBoard} from '../../../src/tui/state/load-board.js';
import {createRoom, type Host} from '../../../src/tui/state/room.js';
import {initialState} from '../../../src/tui/state/state.js';
import {memoryControl} from '../memory-control.js';
import {awaitingApproval} from '../sample.js';

function setUp() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const {control, data, change} = memoryControl();
  const room = createRoom(control, {} as Host, initialState({width: 80, height: 24}, null));
  const becomes = (state: ServiceView['state']) => {
    change({service: {...data.service, state}});
    return loadBoard(room);
  };
  const backend = {
    startService: vi.fn(async () => true),
    keepService: async () => {},
    stopService: async () => {},
    otherRooms: async () => 0,
  };
  return {room, data, change, becomes, backend};
}

test('a service that keeps dying is started three times, and then only when asked', async () => {
  const {room, becomes, backend} = setUp();
  await becomes('stopped');
  const service = embedService(room, backend);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(backend.startService).toHaveBeenCalledTimes(3);
  expect(room.state.serviceNote).toContain('keeps dying');
  service.revive();
  expect(backend.startService).toHaveBeenCalledTimes(4);
});

test('a service that was told to stop is left stopped', async () => {
  const {room, becomes, backend} = setUp();
  await becomes('running');
  embedService(room, backend);
  await becomes('draining');
  await becomes('stopped');
  await vi.advanceTimersByTimeAsync(60_000);
  expect(backend.startService).toHaveBeenCalledTimes(1);
  expect(room.state.serviceNote).toBe('stopped, R starts it');
});

test('the bell rings for a run that comes to need a person, not for those that already did', async () => {
  const {room, data, change} = setUp();
  const terminal = {setTitle: vi.fn(), ring: vi.fn()};
  callForAttention(room, terminal);
  await loadBoard(room);
  expect(terminal.ring).not.toHaveBeenCalled();
  change({runs: [...data.runs, awaitingApproval('new', 'New')]});
  await loadBoard(room);
  expect(terminal.ring).toHaveBeenCalledTimes(1);
  expect(terminal.setTitle).toHaveBeenLastCalledWith('(3) harness: runs need you');
});
