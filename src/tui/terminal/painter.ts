/** Turns each frame into the bytes that change the last one into it. It never scrolls or clears the screen. */
export function createPainter(): {paint: (frame: string, rows: number) => string; forget: () => void} {
  let shown: readonly string[] = [];
  const paint = (frame: string, rows: number): string => {
    const lines = frame.split('\n');
    const next = Array.from({length: rows}, (_, row) => lines[row] ?? '');
    const changes = next.map((line, row) => (line === shown[row] ? '' : `\x1b[${row + 1};1H\x1b[2K${line}\x1b[m`));
    shown = next;
    const bytes = changes.join('');
    // Terminals that know synchronised output show the whole frame at once.
    return bytes && `\x1b[?2026h${bytes}\x1b[?2026l`;
  };
  const forget = (): void => {
    shown = [];
  };
  return {paint, forget};
}
