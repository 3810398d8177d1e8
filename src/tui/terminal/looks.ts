import {normal, type Style} from '../text/style.js';

// One cell for one cell, so the layout stands.
const STAND_INS: Record<string, string> = {
  '-': '─−–—',
  '|': '│▌',
  '+': '╭╮╰╯└✓✔',
  x: '✕✘',
  '>': '▸›→❯',
  '<': '‹←',
  '^': '↑',
  v: '↓',
  '!': '▲',
  '*': '●◐•',
  o: '○',
  '%': '◆',
  '#': '■▆▇',
  '=': '▄▅',
  _: '▁▂▃',
  '~': '≈…',
  '.': '·',
};
const ASCII = new Map(Object.entries(STAND_INS).flatMap(([to, from]) => [...from].map(symbol => [symbol, to])));
const SYMBOLS = new RegExp(`[${[...ASCII.keys()].join('')}]`, 'g');
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with Escape
const COLOURS = /\x1b\[(?:[349]\d|10\d)[\d;]*m/g;

/** What this terminal's user asked for, as a filter over whole frames, so that no component has to know. */
export function looksFor(env: NodeJS.ProcessEnv): Style {
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG;
  const isAscii = env.HARNESS_ASCII ? env.HARNESS_ASCII !== '0' : Boolean(locale && !/utf-?8/i.test(locale));
  const symbols: Style = isAscii ? frame => frame.replace(SYMBOLS, symbol => ASCII.get(symbol) ?? symbol) : normal;
  return env.NO_COLOR ? frame => symbols(frame).replace(COLOURS, '') : symbols;
}
