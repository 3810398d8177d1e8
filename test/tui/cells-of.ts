import xterm from '@xterm/headless';

/** What a terminal shows after these bytes: each row as its cells, with their colours and weight. */
export async function cellsOf(bytes: string, cols: number, rows: number): Promise<string[]> {
  const terminal = new xterm.Terminal({cols, rows, allowProposedApi: true, convertEol: true});
  await new Promise<void>(done => terminal.write(bytes, done));
  return Array.from({length: rows}, (_, row) =>
    Array.from({length: cols}, (_, column) => {
      const cell = terminal.buffer.active.getLine(row)?.getCell(column);
      const char = cell?.getChars().trim();
      if (!cell || (!char && !cell.isInverse() && cell.isBgDefault())) return ' ';
      const flags = [cell.isBold(), cell.isDim(), cell.isInverse()].map(flag => Number(flag !== 0)).join('');
      return `${char}(${cell.getFgColor()},${cell.getBgColor()},${flags})`;
    }).join(''),
  );
}
