import {appendFileSync, readFileSync, rmSync, truncateSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {runDir} from '../../src/core/home.js';
import {PLAIN_TASK} from '../../src/runs/fold/initial.js';
import {newRunId} from '../../src/runs/ids.js';
import {createRun, extendRun, readRun, traceOf, writeSnapshot} from '../../src/runs/run-files.js';
import {makeWorld} from '../support/world.js';

function newRun(home) {
  const id = newRunId('shop', null);
  const dir = runDir(home, id);
  return {id, dir, path: traceOf(dir).path, stored: createRun(home, id, {...PLAIN_TASK, goal: 'Goal'})};
}

const steer = (text, id = 'a') => ({type: 'action.taken', id, actor: 'me', action: {type: 'steer', run: 'r', text}});
const texts = fc.array(fc.string({unit: 'binary', minLength: 1, maxLength: 30}), {minLength: 1, maxLength: 8});

test('a journal cut at any byte reads as its whole lines, and can be written on', () => {
  const {home} = makeWorld();
  const property = fc.property(texts, fc.nat(), fc.nat(), (said, cutAt, snapshotAt) => {
    const {id, dir, path, stored} = newRun(home);
    const history = [stored];
    for (const text of said) history.push(extendRun(dir, history.at(-1), 1, [steer(text)], false));
    writeSnapshot(dir, history[snapshotAt % history.length]);
    const size = stored.end + (cutAt % (history.at(-1).end - stored.end + 1));
    truncateSync(path, size);

    const read = readRun(home, id);
    expect(read).toEqual(history.findLast(({end}) => end <= size));

    const long = 'after '.repeat(400);
    const written = extendRun(dir, read, 2, [steer(long)], false);
    expect(readRun(home, id)).toEqual(written);
    rmSync(join(dir, 'workflow.json'), {force: true});
    expect(readRun(home, id)).toEqual(written);
  });
  fc.assert(property, {seed: 7, numRuns: 60});
});

test('the fold drops lines of an earlier lease and lines seen before', () => {
  const {home} = makeWorld();
  const {id, dir, path, stored} = newRun(home);
  extendRun(dir, stored, 2, [steer('new holder')], false);
  const line = (seq, epoch, text) => `${JSON.stringify({v: 1, seq, epoch, at: 1, ...steer(text)})}\n`;
  appendFileSync(path, line(3, 1, 'stale') + line(2, 2, 'repeat') + line(3, 2, 'next'));

  expect(readRun(home, id).state.directions).toEqual(['new holder', 'next']);
});

test('a damaged snapshot is folded anew', () => {
  const {home} = makeWorld();
  const {id, dir, stored} = newRun(home);
  writeFileSync(join(dir, 'workflow.json'), '{"version": 1, "end"');

  expect(readRun(home, id)).toEqual(stored);
});

test.each([
  ['newer-format', '{"v":2,"seq":2,"epoch":1,"at":1,"type":"from.the.future"}\n'],
  ['damaged-journal', 'not json\n'],
  ['damaged-journal', '{"v":1,"seq":2,"epoch":1,"at":1,"type":"run.claimed"}\n'],
])('%s is refused by name, and the file is left as it is', (code, line) => {
  const {home} = makeWorld();
  const {id, path} = newRun(home);
  appendFileSync(path, line);
  const before = readFileSync(path);

  expect(() => readRun(home, id)).toThrow(expect.objectContaining({code, message: expect.stringContaining(id)}));
  expect(readFileSync(path)).toEqual(before);
});

test('an event that does not fit its schema is never written', () => {
  const {home} = makeWorld();
  const {id, dir, stored} = newRun(home);

  expect(() =>
    extendRun(dir, stored, 1, [{type: 'router.decision', rule: 'x', step: {type: 'deploy'}}], false),
  ).toThrow(/Refused/);
  expect(readRun(home, id)).toEqual(stored);
});
