import {Readable} from 'node:stream';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {shellQuote} from '../../../src/core/text.js';
import {commandIn} from '../../../src/runtime/codex/items.js';
import {resetTimeIn} from '../../../src/runtime/codex/reset-time.js';
import {rejoin} from '../../../src/runtime/codex/whole-lines.js';

const seeded = {seed: 7, numRuns: 500};
const awkward = fc.string({unit: fc.constantFrom(...'a "\'\\$\n\u2028')});
const at = (time: string) => Date.parse(`2027-01-${time}Z`);

function words(reset: number, now: number) {
  const [, date, month, year, time] = new Date(reset).toUTCString().split(/ 0?/) as string[];
  const [hour, minute] = (time as string).split(':');
  const day = Math.floor(reset / 864e5) === Math.floor(now / 864e5) ? '' : `${month} ${date}th, ${year} `;
  return `You’ve hit your usage limit. Try again at ${day}${Number(hour) % 12 || 12}:${minute} ${Number(hour) < 12 ? 'A' : 'P'}M.`;
}

test('a reset time is never early, and at most a minute late', () => {
  const waits = fc.oneof(fc.nat(120_000), fc.nat(23 * 36e5), fc.integer({min: 864e5, max: 400 * 864e5}));
  fc.assert(
    fc.property(fc.integer({min: 1.8e12, max: 1.9e12}), waits, (now, wait) => {
      const late = (resetTimeIn(words(now + wait, now), now) as number) - (now + wait);
      return late > 0 && late <= 60_000;
    }),
    seeded,
  );
});

test.each([
  ['the present minute', '1:39 PM', '02T13:39:20', '02T13:40:00'],
  ['a minute that has passed', '1:30 PM', '02T13:39:20', '02T13:40:20'],
  ['the minute before a midnight that has just passed', '11:59 PM', '03T00:00:01', '03T00:01:01'],
  ['another day', 'Jan 3rd, 2027 12:05 AM', '02T23:00:00', '03T00:06:00'],
])('a limit that names %s', (_, time, now, end) => {
  expect(resetTimeIn(`Buy credits or try again at ${time}.`, at(now))).toBe(at(end));
});

test('a command is shown without the quotes of its shell call', () => {
  fc.assert(
    fc.property(awkward, command => commandIn(`/bin/zsh -c ${shellQuote(command)}`) === command),
    seeded,
  );
});

test('events that were split at line separators are whole again, and a torn one is dropped', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(awkward), async texts => {
      const lines = texts.map(text => JSON.stringify({text}));
      const whole: string[] = [];
      for await (const line of rejoin(Readable.from([...lines.flatMap(line => line.split('\u2028')), '{"text":"to'])))
        whole.push(line);
      expect(whole).toEqual(lines);
    }),
    seeded,
  );
});
