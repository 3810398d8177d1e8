import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import stringWidth from 'string-width';
import {beforeEach, expect, test} from 'vitest';
import {scenario, wrote} from '../../support/scenario.js';
import {writeFiles} from '../../support/world.js';
import {needsTmux, PROMPT, shellWith, TUI} from './terminal.js';

beforeEach(needsTmux);

test('resizing while events stream gives one clean frame, keeps the selection and spares the scrollback', async () => {
  const world = await scenario();
  const chatter = Array.from({length: 500}, (_, at) => ({command: 'sleep 0.2', say: [`第${at}步 🚀 step`]}));
  world.model.says('implementer', chatter);
  world.setPolicy('service', {workers: 1, drain_timeout: '0s'});
  for (const title of ['修复登录 🚀🚀', '🚀 launch', 'plain']) await world.harness('add', title);
  const room = await shellWith(world, `seq 1 200; ${TUI}`, {width: 160, height: 48});
  await room.shows('🚀 step');
  room.press('j', 'k');

  for (const [width, height, panes] of [
    [80, 24, 4],
    [40, 10, 1],
    [160, 48, 4],
  ] as const) {
    room.resize(width, height);
    const isClean = (screen: string) => {
      const rows = screen.trimEnd().split('\n');
      const isWhole = rows.slice(1, -1).every(row => stringWidth(row) === width && /[│╮╯]$/.test(row));
      return rows.length === height && isWhole && screen.split('╭').length === panes + 1;
    };
    expect(await room.shows({test: isClean})).toMatch(/▸◐ \w+ (shop )?修复登录 🚀🚀/);
  }
  room.press('q');
  await room.shows('in hand?');
  room.press('s');
  expect(await room.isRestored()).toBe(true);
  const history = room.screen('-S', '-');
  expect(history).toContain(Array.from({length: 200}, (_, at) => at + 1).join('\n'));
  expect(history).not.toContain('Queue');
});

test('100 MB of output and 5,000 files fit a small heap, keys answer, and each cut is labelled', async () => {
  const world = await scenario();
  const files = `mkdir -p docs; seq 1 5000 | awk '{f="docs/p" $1 ".md"; for(i=0;i<30;i++) print "line " i " of page " $1 > f; close(f)}'`;
  const flood = [
    {command: 'true', say: ['long '.repeat(1_000_000)]},
    {
      command: 'yes "a line of output" | head -c 90000000',
      say: Array.from({length: 1500}, (_, at) => `${at} ${'word '.repeat(700)}`),
    },
    {command: files},
    wrote('Flooded.'),
  ];
  world.model.says('implementer', flood);
  await world.harness('add', 'Flood', '--mode', 'fast');
  await world.harness('service', 'start');
  const room = await shellWith(world, `NODE_OPTIONS=--max-old-space-size=80 ${TUI}`, {width: 160, height: 48});
  await room.shows(/5000 files/, {ms: 200_000});

  room.press('3', 'g');
  await room.shows(/Earlier (lines are|output was) cut/);
  room.press('d');
  await room.shows('Cut at 2 MB');
  await room.shows('the first 1000 listed');
  room.press('G');
  await room.shows(/(\d+) of \1 /);
  room.press('?');
  await room.shows('Act on a run');
}, 300_000);

test('Ctrl-Z gives the shell back, and fg the screen at its new size', async () => {
  const room = await shellWith(await scenario());
  await room.shows('0/3 busy');
  room.press('C-z');
  await room.shows('Stopped');
  expect(await room.isRestored()).toBe(true);
  room.resize(100, 30);
  room.enter('fg');
  await room.shows(/^╭─ 1 Queue ─{88}╮$/m);
  room.press('?');
  await room.shows('Act on a run');
});

test.for([
  ['SIGTERM', 'SIGTERM', PROMPT],
  ['a crash', 'SIGUSR2', 'Error: planted fault'],
] as const)('the terminal is restored after %s', async ([, signal, shown]) => {
  const world = await scenario();
  writeFiles(world.root, {'fault.cjs': "process.on('SIGUSR2', () => { throw new Error('planted fault'); });"});
  const [pidFile, faulty] = [join(world.root, 'pid'), TUI.replace(' ', ` -r ${world.root}/fault.cjs `)];
  const room = await shellWith(world, `sh -c 'echo $$ > ${pidFile}; exec ${faulty}'`);
  await room.shows('0/3 busy');
  process.kill(Number(readFileSync(pidFile, 'utf8')), signal);
  await room.shows(shown);
  expect(await room.isRestored()).toBe(true);
});

test('under CI, NO_COLOR and HARNESS_ASCII the screen is live, colourless and plain', async () => {
  const room = await shellWith(await scenario(), `CI=true NO_COLOR=1 HARNESS_ASCII=1 ${TUI}`);
  await room.shows('0/3 busy');
  room.press('n', 'Enter');
  expect(await room.shows('x The goal is empty')).toMatch(/^[ -~\n]+$/);
  expect(room.screen('-e')).not.toMatch(/\[3[0-8]/);
});

test('without a terminal it points to serve', async () => {
  const {code, stderr} = await (await scenario()).harness('tui');
  expect([code, stderr]).toEqual([2, expect.stringContaining('harness serve')]);
});
