import {expect, test} from 'vitest';
import {magenta} from '../../src/tui/text/style.js';
import {ENTER, ESC, openRoom} from './open-room.js';
import {awaitingApproval, sampleDiff, TREE} from './sample.js';

const K7 = 'k7f2aa0001';

test('the tabs give why it waits, the gates, the plan, the transcript and the tokens', async () => {
  const {shows, type} = await openRoom();
  type(ENTER);
  await shows(/High risk: src\/auth\/\*\* changed[\s\S]*allows: a commit on a local branch/);
  await shows('M src/auth/keys.ts +3 −2');
  type('3');
  await shows(/quality +works[\s\S]*\$ npm test/);
  type('L');
  await shows('all of logs/test.log');
  type(']');
  await shows('Read the key from the store.');
  type(']');
  await shows(/thinking about key sizes[\s\S]*42 passing/);
  type(']');
  await shows(/turns .* 2 of 6[\s\S]*implementer +sol\/high +48k/);
  type(ESC);
  await shows('1 Queue');
});

test('the diff has line numbers and syntax colour, jumps by hunk, file and search, and records the look', async () => {
  const {shows, hides, type, ink, acted} = await openRoom();
  type('d');
  await shows("3▌+ const KEY = currentKey('signing', 2048);");
  expect(ink.lastFrame()).toContain(magenta('import'));
  await acted({type: 'seen', run: K7, tree: TREE});
  type('}}');
  await hides('currentKey');
  await shows('40▌-     return true;');
  type('J');
  await hides('return true');
  type('/ROTATED', ENTER);
  await shows(/╮\n│ +2▌\+ \/\/ Rotated each month/);
});

test('a long line is broken rather than cut, and a cut diff says so', async () => {
  const diff = sampleDiff(TREE);
  const patch = diff.patch.replace('# Keys', `${' '.repeat(300)}hidden()`);
  const {shows, type} = await openRoom({diff: {...diff, patch, cut: 'Cut at 2 MB.'}});
  type('d');
  await shows('hidden()');
  await shows('Cut at 2 MB.');
});

test('l shows only what changed since the last look', async () => {
  const {shows, hides, type, change} = await openRoom({seenTree: 'e'.repeat(40)});
  type('d');
  await shows('It has changed since your last look: l shows how.');
  change({seenTree: null});
  type('l');
  await shows('Since your last look, at tree eeeeeeee.');
  await hides('currentKey');
});

test('a tree that changes under the reader is announced', async () => {
  const {shows, type, change} = await openRoom();
  type('d');
  await shows('currentKey');
  change({runs: [awaitingApproval(K7, 'Rotate the signing key', 'f'.repeat(40))]});
  await shows('The files changed while you were reading. This is tree ffffffff.');
});

test('a decision opens the next run that needs one, and the last goes back to the panes', async () => {
  const {shows, type} = await openRoom();
  type(ENTER, 'ay');
  await shows(/m1c9bb Page the orders list[\s\S]*Which database\?/);
  type('aSQLite', ENTER);
  await shows('1 Queue');
});

test('the evidence of the browser is listed and opened, and failed steps are told', async () => {
  const files = [{kind: 'screenshot', path: 'artifacts/shot 1.png', caption: 'After the click'}];
  const verdict = {
    gate: 'frontend-qa',
    verdict: 'works',
    summary: '',
    blockers: [],
    findings: [],
    checks: [],
    evidence: [],
    files,
  };
  const failures = [{at: 0, step: 'turn', message: 'The model is away.'}];
  const {shows, type, host} = await openRoom({
    height: 48,
    review: {dir: '/state/runs/k7', verdicts: [verdict], failures},
  });
  type(ENTER);
  await shows(/Failed steps[\s\S]*The model is away/);
  type('3');
  await shows(/screenshot +artifacts\/shot 1\.png +After the click/);
  type('E');
  await shows('Open evidence');
  type('1');
  await shows('Opened /state/runs/k7/artifacts/shot 1.png');
  expect(host.openUrl).toHaveBeenCalledWith('file:///state/runs/k7/artifacts/shot%201.png');
});
