// Draws what a terminal shows as a PNG. Needs rsvg-convert and the DejaVu fonts.
import {execFileSync} from 'node:child_process';
import xterm from '@xterm/headless';

const [CELL, ROW, MARGIN] = [9, 18, 14];
const THEME = {
  paper: '#16181d',
  ink: '#d7dae0',
  palette: ['#16181d', '#ef6b73', '#8fd07a', '#e9c46a', '#6cb0f5', '#cf8ff0', '#5fcfd8', '#d7dae0'],
};

const escaped = text => text.replace(/[&<>]/g, mark => `&#${mark.charCodeAt(0)};`);

function drawCell(cell, x, y) {
  const {paper, ink, palette} = THEME;
  const own = cell.isFgDefault() ? ink : palette[cell.getFgColor() % 8];
  const [colour, back] = cell.isInverse() ? [paper, own] : [own, null];
  const box = back ? `<rect x="${x}" y="${y}" width="${CELL * cell.getWidth()}" height="${ROW}" fill="${back}"/>` : '';
  if (!cell.getChars().trim()) return box;
  const style = `${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isDim() ? ' opacity=".55"' : ''}`;
  return `${box}<text x="${x}" y="${y + 14}" fill="${colour}"${style}>${escaped(cell.getChars())}</text>`;
}

/** `styled` is the screen's rows with their colours, as `tmux capture-pane -e` gives them. */
export async function savePicture(styled, {width, height}, path) {
  const terminal = new xterm.Terminal({cols: width, rows: height, allowProposedApi: true, convertEol: true});
  await new Promise(done => terminal.write(styled.replace(/\n$/, ''), done));
  const cells = [];
  for (let row = 0; row < height; row++) {
    const line = terminal.buffer.active.getLine(row);
    for (let column = 0; column < width; column++) {
      cells.push(drawCell(line.getCell(column), MARGIN + column * CELL, MARGIN + row * ROW));
    }
  }
  const size = `width="${width * CELL + 2 * MARGIN}" height="${height * ROW + 2 * MARGIN}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono" font-size="15">
<rect ${size} rx="10" fill="${THEME.paper}"/>${cells.join('')}</svg>`;
  execFileSync('rsvg-convert', ['--output', path], {input: svg});
}
