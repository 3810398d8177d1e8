import fc from 'fast-check';
import stringWidth from 'string-width';
import {expect, test} from 'vitest';
import {cells, pad} from '../../../src/tui/text/cells.js';
import {draftRows} from '../../../src/tui/text/draft-rows.js';
import {draftOf, edit, textOf} from '../../../src/tui/text/editing.js';
import {breakLine} from '../../../src/tui/text/rows.js';
import {inverse, red} from '../../../src/tui/text/style.js';

const unit = fc.constantFrom('a', ' ', 'é', 'e\u0301', '修', '🚀', '👩‍👩‍👧', '🇳🇱', '✓', '─');
const line = fc.string({unit, maxLength: 60});
const width = fc.integer({min: 2, max: 40});
const seeded = {seed: 4, numRuns: 200};

test('the shortcut agrees with string-width on every character that it might take', () => {
  const characters = Array.from({length: 0x2800 - 0xa0}, (_, at) => String.fromCharCode(0xa0 + at));
  expect(characters.filter(each => cells(each) !== stringWidth(each))).toEqual([]);
});

test('a padded line has exactly its width, and its styles are closed', () => {
  fc.assert(
    fc.property(line, line, width, (first, second, columns) => {
      const padded = pad(red(first) + second, columns);
      expect(stringWidth(padded)).toBe(columns);
      expect(padded.includes('\x1b[39m')).toBe(first !== '');
    }),
    seeded,
  );
});

test('breaking a line loses nothing and no row is too wide', () => {
  fc.assert(
    fc.property(line, width, fc.boolean(), (text, columns, atWords) => {
      const rows = breakLine(text, columns, atWords);
      expect(rows.join('')).toBe(text);
      expect(Math.max(...rows.map(row => stringWidth(row)))).toBeLessThanOrEqual(columns);
    }),
    seeded,
  );
});

test('moving the cursor keeps the text, and the cursor is always in view', () => {
  const moves = fc.array(fc.constantFrom('left', 'right', 'up', 'down', 'home', 'end', 'alt-b', 'alt-f'));
  fc.assert(
    fc.property(fc.array(line, {maxLength: 5}), moves, width, (lines, names, columns) => {
      const draft = names.reduce((each, name) => edit(each, {name, text: ''}, true), draftOf(lines.join('\n')));
      expect(textOf(draft)).toBe(lines.join('\n'));
      expect(draftRows(draft, columns, 2).join('')).toContain('\x1b[7m');
    }),
    seeded,
  );
});

test('editing works on whole graphemes', () => {
  const draft = ['left', 'backspace'].reduce((each, name) => edit(each, {name, text: ''}), draftOf('a👩‍👩‍👧修'));
  expect(draft).toEqual({before: 'a', after: '修'});
  expect(draftRows(draft, 10, 1)).toEqual([`a${inverse('修')} `]);
});
