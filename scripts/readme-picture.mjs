// Makes docs/control-room.png from the real screen of `harness demo`. Needs a build, tmux and rsvg-convert.
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join, resolve} from 'node:path';
import {savePicture} from './screen-picture.mjs';
import {openTmux} from './tmux.mjs';

const size = {width: 160, height: 38};
const home = mkdtempSync(join(tmpdir(), 'harness-picture-'));
const env = {PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8'};
const demo = [
  'sh',
  '-c',
  '"$@"; echo The demo is over; cat',
  'sh',
  process.execPath,
  resolve('bin/harness.js'),
  'demo',
];
const terminal = openTmux(demo, {...size, cwd: home, env});
try {
  await terminal.shows(/needs you[\s\S]*conflict/);
  // The demo's own tasks are all but done by now, and the picture should show agents at work.
  for (const goal of [
    'Page the orders list',
    'Add a health check',
    'Cache the product photos',
    'Translate the receipts',
  ]) {
    terminal.type(`n${goal}\r`);
    await terminal.shows(new RegExp(`▸.*${goal}`));
    await terminal.hides('New task');
  }
  terminal.press('g');
  await terminal.shows(/w\d \w+ implementer .* write [\s\S]*a approve/);
  await savePicture(terminal.screen('-e'), size, 'docs/control-room.png');
  terminal.press('q');
  await terminal.shows('The demo is over');
} finally {
  terminal.close();
  rmSync(home, {recursive: true, force: true});
}
