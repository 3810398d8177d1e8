import {expect, test} from 'vitest';
import type {BrowserEntry, VerifierResult} from '../../../src/core/generated/types.js';
import {LIMITS} from '../../../src/core/limits.js';
import {masker} from '../../../src/core/mask.js';
import {judged} from '../../../src/demo/answers.js';
import {Actions} from '../../../src/gates/frontend/actions.js';
import type {Command} from '../../../src/gates/frontend/driver/protocol.js';
import {judge, type Observed} from '../../../src/gates/frontend/judge.js';
import {BrowserRecord} from '../../../src/gates/frontend/record.js';
import {makeWorld} from '../../support/world.js';

const url = new URL('http://127.0.0.1:20000');
const target = {browser: 'chromium', command: 'npm run dev', url, port: 20_000, ports: []};

/** Each step is a kind of entry, with its text after a space. */
function recorded(...steps: string[]) {
  const world = makeWorld();
  const record = new BrowserRecord(world.scope({dir: world.root}), 'abcdef12');
  for (const step of steps) {
    const kind = step.split(' ')[0] as BrowserEntry['kind'];
    if (kind === 'load' || kind === 'interaction') record.begin(kind === 'load' ? undefined : step);
    record.add({kind, text: step});
  }
  const says = async (verdict: VerifierResult['verdict'], crash?: Observed['crash'], base?: Observed) => {
    const result = await judge(judged(verdict).json, {record, target, crash, files: [], onBase: async () => base});
    return typeof result === 'string' ? result : result.verdict;
  };
  return {record, says};
}

const PROOF = ['load', 'interaction', 'screenshot'];

test.each([
  [[], 'no page load'],
  [['load', 'screenshot'], 'no interaction'],
  [['load', 'failed-action', 'screenshot'], 'no interaction'],
  [['load', 'screenshot', 'interaction'], 'no screenshot after'],
])('works is refused after %j', async (steps, lack) => {
  expect(await recorded(...steps).says('works')).toContain(lack);
});

test('an error counts against the change when an interaction caused it, and not when loading the page does', async () => {
  expect(await recorded('load', 'page-error old', 'interaction', 'page-error old', 'screenshot').says('works')).toBe(
    'works',
  );
  expect(await recorded(...PROOF, 'load', 'page-error other page').says('works')).toBe('works');
  const {says} = recorded(...PROOF, 'page-error late', ...PROOF);
  expect([await says('works'), await says('unavailable')]).toEqual(['broken', 'broken']);
});

test('a page that lacks its outside libraries may be unavailable, but never works', async () => {
  const {says} = recorded('load', 'outside', 'interaction', 'page-error no library', 'screenshot');
  expect([await says('unavailable'), await says('works')]).toEqual(['unavailable', 'broken']);
});

test('an error is old only when the same step throws it on the base', async () => {
  const base = {record: recorded('load', 'interaction Add', 'page-error old\n at line 3').record, crash: undefined};
  const after = (...steps: string[]) => recorded('load', ...steps, 'screenshot').says('works', undefined, base);

  expect(await after('interaction Add', 'page-error old\n at line 9')).toBe('works');
  expect(await after('interaction Add', 'page-error old', 'page-error new')).toBe('broken');
  expect(await after('interaction Add', 'page-error old', 'interaction Pay', 'page-error old')).toBe('broken');
});

test('a picture of a page that did not load proves nothing', async () => {
  const {record, says} = recorded('load', 'interaction');
  const actions = new Actions(async () => ({url: url.href, content: '', status: 500}), record, url, masker([]));
  await actions.open('/');
  await actions.screenshot('Fine');

  expect(await says('works')).toContain('no screenshot');
});

test('a dev server that dies in use is broken, or unavailable when it does so on the base too', async () => {
  const crash = {output: 'no database'};
  expect(await recorded('load').says('broken', crash, {record: recorded().record, crash})).toBe('unavailable');
  expect(await recorded(...PROOF).says('works', {output: 'out of memory'})).toBe('broken');
});

test('a flood is cut with a label, and hides no fault', async () => {
  const flood = Array.from({length: 2 * LIMITS.browserEntries}, (_, n) => `page-error ${n}`);
  const {record, says} = recorded('load', ...flood, 'interaction', 'page-error real', 'screenshot');

  expect(record.entries).toHaveLength(LIMITS.browserEntries + 1 + PROOF.length);
  expect(record.entries.at(-3)?.text).toBe('[further page-error entries cut]');
  expect([await says('works'), [...record.faults.values()].map(({error}) => error)]).toEqual([
    'broken',
    ['page-error real'],
  ]);
});

test('a screenshot covers the text that holds a secret', async () => {
  const commands: Command[] = [];
  const send = async (command: Command) => {
    commands.push(command);
    return {url: url.href, content: 'Settings\nKey\tis only-for-the-shop-4f9a\nSave'};
  };

  await new Actions(send, recorded().record, url, masker(['only-for-the-shop-4f9a'])).screenshot('Settings');

  expect(commands.at(-1)).toEqual({type: 'screenshot', cover: ['is only-for-the-shop-4f9a']});
});
