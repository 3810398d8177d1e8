import StockOutput from 'stock-ink/output.js';
import {cells} from '../text/cells.js';

type Piece = {readonly x: number; readonly text: string};

/**
 * Ink parses every frame into styled cells and joins them again, which is most of what a frame costs. Pieces that
 * lie side by side only need joining. A frame with a clip or an overlap goes the stock way.
 */
export default class Output extends StockOutput {
  override get(): {output: string; height: number} {
    const rows = Array.from({length: this.height}, (): Piece[] => []);
    for (const operation of this.operations) {
      if (operation.type !== 'write') return super.get();
      for (const [index, line] of operation.text.split('\n').entries()) {
        const text = operation.transformers.reduce((result, transform) => transform(result, index), line);
        if (text) rows[operation.y + index]?.push({x: operation.x, text});
      }
    }
    const lines: string[] = [];
    for (const pieces of rows) {
      let line = '';
      let previous: Piece = {x: 0, text: ''};
      for (const piece of pieces.sort((a, b) => a.x - b.x)) {
        const {x, text} = piece;
        const column = previous.x + cells(previous.text);
        if (x < column) return super.get();
        line += ' '.repeat(x - column) + text;
        previous = piece;
      }
      lines.push(line.trimEnd());
    }
    return {output: lines.join('\n'), height: this.height};
  }
}
