import {expect, test} from 'vitest';
import {cells} from '../../src/tui/text/cells.js';
import {ctrl, ENTER, ESC, openRoom, paste, TAB} from './open-room.js';
import {aLine, aRun, NOW, sampleFeed, sampleRuns} from './sample.js';

test('80×24 holds all four panes, with the run that needs a person selected', async () => {
  const {screen, shows} = await openRoom({width: 80, height: 24});
  await shows('high-risk: src/auth/**');
  for (const text of ['1 Queue', '2 Workers', '3 Events · k7f2aa Rotate the signing key', '4 Overlap', '2 need you']) {
    expect(screen()).toContain(text);
  }
  expect(screen()).toMatch(/▸▲ k7f2aa shop Rotate the signing key +approve +4m/);
  expect(screen()).toContain('implement ✓  quality ✓  security ✓  review ✓');
  expect(screen()).toMatch(/p0d3cc ✕ t9a1dd conflict/);
  expect(screen()).toMatch(/Fix the invoice total +✕ t9a1dd repair 2\/3/);
  expect(screen().split('\n').at(-1)).toMatch(/^ a approve .* \? help +q quit$/);
});

test('the workers pane gives role, model, tokens and time, and warns of silence', async () => {
  const {shows, type} = await openRoom();
  type('2', 'z');
  await shows(/w1 p0d3cc implementer sol\/high +▂▄▆▇ +48k 2m10s +edit src\/invoice.ts/);
  await shows(/w2 t9a1dd reviewer .* silent 5m cat 登录.ts/);
  await shows(/w3 idle/);
});

test.for([
  [100, 30],
  [80, 24],
  [60, 16],
  [40, 10],
  [24, 8],
])('every screen fills %i×%i exactly, with wide characters too', async ([width, height]) => {
  const {room, screen, type, shows} = await openRoom({width, height});
  for (const keys of [
    '',
    '2',
    '3',
    '4',
    'z',
    '1jjj',
    'x',
    `n${'n修'.repeat(90)}`,
    ctrl('o'),
    `${ctrl('c')}?`,
    '?:',
    `${ctrl('c')}gd`,
    '1',
    '3',
    'a',
  ]) {
    type(keys);
    await expect.poll(() => !room.state.reading || room.state.reading.evidence, {timeout: 30_000}).toBeTruthy();
    await shows('busy');
    const rows = screen().split('\n');
    expect(rows, `after ${keys}:\n${screen()}`).toHaveLength(height);
    const ragged = rows.filter(row => (/^[│╭╰]/.test(row) ? cells(row) !== width : cells(row) > width));
    expect(ragged, `after ${keys}`).toEqual([]);
  }
});

test('empty panes say what to do next', async () => {
  const {shows, type} = await openRoom({runs: [], workers: [], overlap: {pairs: [], order: [], bases: []}});
  await shows('No tasks yet. Press n');
  await shows('No collisions');
  type('x');
  await shows('No run is selected');
});

test('the selection stays with its run while the list reorders', async () => {
  const {shows, type, change} = await openRoom();
  type('jj');
  change({runs: sampleRuns().reverse()});
  await shows('5 of 7');
  await shows('▸◐ p0d3cc');
});

test('more runs are read as the selection nears the end', async () => {
  const {shows, type} = await openRoom({runs: Array.from({length: 450}, (_, at) => aRun(`r${at}`, `Task ${at}`))});
  type('G');
  await shows(/▸○ r99 .*\n.*r100/);
  type('G');
  await shows('200 of 450');
});

test('the filter narrows by text, repository and bucket, and Esc clears it', async () => {
  const {shows, hides, type} = await openRoom();
  type('/repo:ap');
  await hides('Rotate the');
  await shows('▸? m1c9bb');
  type(ctrl('u'), 'is:sto', ENTER);
  await shows('▸■ d3b7ff');
  type('/ nothing', ENTER);
  await shows('No run matches');
  type(ESC);
  await shows('Rotate the');
});

test('events follow, hold still when scrolled back, and filter by level and text', async () => {
  const lines = (count: number) => [...sampleFeed(), ...Array.from({length: count}, (_, at) => aLine(`line ${at}.`))];
  const {shows, hides, type, change, room, screen} = await openRoom({feeds: {k7f2aa0001: lines(50)}});
  await shows('line 49.');
  type('3', 'g');
  await shows('edit src/auth/keys.ts');
  change({feeds: {k7f2aa0001: lines(60)}});
  await expect.poll(() => room.state.feeds.get('k7f2aa0001')?.lines.length, {timeout: 30_000}).toBe(64);
  expect(screen()).toContain('edit src/auth/keys.ts');
  type('G');
  await shows('line 59.');
  type('/KEY', ENTER);
  await shows('edit src/auth/keys.ts');
  await hides('thinking about');
  type('l');
  await shows('thinking about key sizes');
  type(ESC, 'l');
  await hides('line 59.');
  await shows('high-risk: src/auth/**');
});

test('the overlap pane shows the worst pair first with its hunk, the order, and runs behind their base', async () => {
  const {shows, type} = await openRoom();
  type('4z');
  await shows(/conflict[\s\S]*same files[\s\S]*c44egg ↓ main +3 commits behind/);
  await shows('land c44egg → k7f2aa → p0d3cc → t9a1dd');
  await shows(/src\/invoice.ts:4[\s\S]*return round\(net\)/);
  type('G');
  await shows('u sync');
});

test('pauses show their reset time, and a degraded service its problem', async () => {
  const {shows, change, data} = await openRoom({
    pauses: [{kind: 'quota', provider: 'codex', until: NOW + 1_200_000, message: 'Codex reached its usage limit.'}],
  });
  await shows('● paused');
  await shows('Codex reached its usage limit. Resumes at 12:30:00.');
  change({
    service: {...data.service, state: 'degraded', problem: {code: 'x', message: 'Disk full.', next: 'Free some.'}},
  });
  await shows('● degraded');
  await shows('Disk full. Free some.');
});

test("an agent's escape sequences never reach the terminal", async () => {
  const loud = 'x\x1b]0;title\x07\x1b[2J\x1b[41m\r\u202ey';
  const run = aRun('evil000001', loud, {
    note: loud,
    branch: loud,
    repo: `/${loud}`,
    error: {code: '', message: loud, next: ''},
  });
  const {shows, type, ink} = await openRoom({
    runs: [run],
    feeds: {evil000001: [aLine(loud, {source: loud, detail: loud})]},
  });
  await shows(/xy +xy/);
  type(ENTER);
  await shows('The agent says');
  type('5x');
  await shows('Abort');
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  expect(ink.frames.join('')).not.toMatch(/\x1b(?!\[\d+m)|\x1b\[41m|[\x07\r\u202e]/);
});

test('pasted text is never taken for keys', async () => {
  const {shows, type, actions} = await openRoom();
  type(paste('ay xy q'), TAB, 'z');
  await shows(/^╭─ 2 Workers/m);
  expect(actions).toEqual([]);
});
