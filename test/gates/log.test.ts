import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {LIMITS} from '../../src/core/limits.js';
import {masker} from '../../src/core/mask.js';
import {openLog} from '../../src/gates/checks/log.js';
import {makeWorld} from '../support/world.js';

const secrets = ['plum-4471-wälrus', 'first-line-8812\nsecond-line-9913'];
const scope = {secrets, mask: masker(secrets)};
const KEY = [
  '-----BEGIN RSA PRIVATE',
  ' KEY-----\n',
  'TUlJRXBBSUJBQUtDQVFFQXg3cTlaazNw'.repeat(2),
  '\n-----END RSA PRIVATE KEY-----',
].join('');

test('however the output is split into chunks, it is masked as if it came whole', () => {
  const piece = fc.constantFrom(...secrets, KEY, 'ok 修复', '\n', '\r\n', ' ', '\u001b[31m');
  fc.assert(
    fc.property(fc.array(piece, {maxLength: 12}), fc.integer({min: 1, max: 40}), (pieces, size) => {
      const bytes = Buffer.from(pieces.join(''));
      const log = openLog(scope, undefined);
      for (let at = 0; at < bytes.length; at += size) log.write(bytes.subarray(at, at + size));
      expect(log.close()).toEqual({text: scope.mask(bytes.toString()), cut: false});
    }),
    {seed: 1, numRuns: 200},
  );
});

test.each([
  ['lines', `${'word '.repeat(12)}${secrets[0]}\n`],
  ['one line', `word ${secrets[0]} `],
])('a flood of %s keeps its start and its end, and says what was cut', (_, unit) => {
  const path = join(makeWorld().root, 'flood.log');
  const log = openLog(scope, path);
  log.write(Buffer.from('start\n'));
  expect(readFileSync(path, 'utf8')).toBe('start\n');
  const chunk = Buffer.from(unit.repeat(1000));
  for (let written = 0; written < 10 * LIMITS.checkLogBytes; written += chunk.length) log.write(chunk);
  log.write(Buffer.from('the end'));

  const {text, cut} = log.close();

  expect([
    cut,
    text.startsWith('start\n'),
    text.endsWith('the end'),
    /\[\d+ bytes of output cut\]/.test(text),
  ]).not.toContain(false);
  expect(/plum|lrus/.test(text)).toBe(false);
  expect(readFileSync(path).length).toBeLessThan(LIMITS.checkLogBytes + 100);
});
