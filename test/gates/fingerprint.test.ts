import {expect, test} from 'vitest';
import {signatureOf} from '../../src/gates/checks/signature.js';
import {fingerprint} from '../../src/gates/fingerprint.js';

test.each([
  ['FAIL total (12ms)', 'FAIL total (1m3.5s)'],
  ['open /tmp/harness-0/41-Ab3/x.db: locked', 'open /tmp/harness-0/77-Zz9/x.db: locked'],
  ['at /h/gates/shop-1a/0/box/work/a.js', 'at /h/gates/shop-1a/3/box/work/a.js'],
  ['2027-01-02T10:11:12.123Z down at 127.0.0.1:41234', '2027-03-04T01:02:03.4Z down at 127.0.0.1:50000'],
  ['<Cart at 0x7f3a2b10>', '\u001b[31m<Cart at 0x7f99aa00>\u001b[0m\n'],
])('%s is the same failure as %s', (one, other) => {
  expect(fingerprint(one)).toBe(fingerprint(other));
});

test.each([
  ['expected 3, got 4', 'expected 3, got 5'],
  ['FAIL src/a.test.ts', 'FAIL src/b.test.ts'],
  ['FAIL test_s3s', 'FAIL test_s4s'],
])('%s is not %s', (one, other) => {
  expect(fingerprint(one)).not.toBe(fingerprint(other));
});

const pytest = (dots: string, failures: string[], passed: number) =>
  `collected ${dots.length} items\n\ntest_a.py ${dots}   [100%]\n\n${failures.join('\n')}\n==== ${failures.length} failed, ${passed} passed in 0.0${passed}s ====`;

test('more passing tests, moved lines and another order leave a signature as it is', () => {
  expect(signatureOf(1, pytest('..F', ['test_a.py:9: KeyError'], 2))).toBe(
    signatureOf(1, pytest('.F...', ['test_a.py:14: KeyError'], 4)),
  );
  expect(signatureOf(1, 'ok a 0.1s\nFAIL b\nFAIL c')).toBe(signatureOf(1, 'FAIL c\nFAIL b\nok a (cached)\nok d 2s'));
});

test('any further failure changes it, also one in unknown words or one that repeats', () => {
  const old = 'a.ts(3,1): error TS2304';
  const outputs = [old, `${old}\nb is unhappy`, `${old}\na.ts(9,1): error TS2304`, `${old}\n..F`, `${old}\n..FF`];
  expect(new Set(outputs.map(output => signatureOf(1, output))).size).toBe(outputs.length);
});
