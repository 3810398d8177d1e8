import {EventEmitter} from 'node:events';
import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {type Key, readKeys} from '../../../src/tui/terminal/keys.js';
import {looksFor} from '../../../src/tui/terminal/looks.js';
import {createPainter} from '../../../src/tui/terminal/painter.js';
import {bold, inverse, red} from '../../../src/tui/text/style.js';
import {cellsOf} from '../cells-of.js';

function decode(...chunks: (string | Buffer)[]): Key[] {
  const [input, keys] = [new EventEmitter(), [] as Key[]];
  readKeys(input, key => keys.push(key));
  for (const chunk of chunks) input.emit('data', chunk);
  return keys;
}

test('keys that arrive together are told apart', () => {
  const names = decode('aG \r\n\x1b\r\x1b[A\x1b[Z\x04\x1bj\x7f修').map(({name}) => name);
  expect(names.join(' ')).toBe('a G space enter newline newline up shift-tab ctrl-d escape j backspace 修');
});

test('a paste is one key, free of controls, however it is split', () => {
  const bytes = Buffer.from('\x1b[200~修\r\nq\x1b[31m\x03y\x1b[201~');
  for (let at = 1; at < bytes.length; at++) {
    expect(decode(bytes.subarray(0, at), bytes.subarray(at))).toEqual([{name: 'paste', text: '修\nqy', sequence: ''}]);
  }
});

test('painting changes gives the same screen as painting the last frame alone', async () => {
  const frame = fc.array(fc.constantFrom('', 'short', red('a longer row'), inverse('修复')), {maxLength: 6});
  await fc.assert(
    fc.asyncProperty(fc.array(frame, {minLength: 1}), async frames => {
      const {paint} = createPainter();
      const texts = frames.map(rows => rows.join('\n'));
      const bytes = texts.map(text => paint(text, 6)).join('');
      expect(await cellsOf(bytes, 12, 6)).toEqual(await cellsOf(texts.at(-1) ?? '', 12, 6));
      expect(paint(texts.at(-1) ?? '', 6)).toBe('');
    }),
    {seed: 4, numRuns: 30},
  );
});

test('NO_COLOR keeps weight and the selection bar', () => {
  expect(looksFor({NO_COLOR: '1'})(inverse(bold(red('x'))))).toBe(inverse(bold('x')));
});

test('every symbol in the source has an ASCII stand-in, used when asked for or when the locale is not UTF-8', () => {
  const files = readdirSync('src/tui', {recursive: true, encoding: 'utf8'}).filter(file => /\.tsx?$/.test(file));
  const source = files.map(file => readFileSync(join('src/tui', file), 'utf8')).join('');
  for (const env of [{HARNESS_ASCII: '1'}, {LANG: 'C'}]) expect(looksFor(env)(source).match(/[^\n -~]/g)).toBeNull();
  for (const env of [{}, {LANG: 'ja_JP.utf8'}, {LANG: 'C', HARNESS_ASCII: '0'}]) expect(looksFor(env)('✓')).toBe('✓');
});
