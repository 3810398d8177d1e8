import {expect, test} from 'vitest';
import {conflictMarkers} from '../../src/gates/markers.js';
import {startFrom} from './inspect/changed.js';

const [OURS, MIDDLE, THEIRS] = ['<', '=', '>'].map(sign => sign.repeat(7));
const CONFLICT = `${OURS} ours\na\n${MIDDLE}\nb\n${THEIRS} theirs\n`;

test('names the files where a change adds merge markers', async () => {
  const {scope, base, treeWith} = startFrom({
    'old.txt': CONFLICT,
    'solved.txt': `solved\n${CONFLICT}`,
    'half.txt': 'a\n',
  });
  const tree = treeWith({
    'whole.txt': `x\n${CONFLICT}`.replaceAll('\n', '\r\n'),
    'half.txt': `a\n${THEIRS} theirs\n`,
    'old.txt': `${CONFLICT}more\n`,
    'solved.txt': 'solved\n',
    'heading.rst': `Heading\n${MIDDLE}\n\n${THEIRS}>>> quoted\n`,
  });
  expect(await conflictMarkers(scope, base, tree)).toEqual(['half.txt', 'whole.txt']);
});
