import {cells} from '../text/cells.js';

const recent = new Map<string, number>();

/** Ink asks this of every text in every frame, and most are as they were. */
export default function widestLine(text: string): number {
  let width = recent.get(text);
  if (width === undefined) {
    if (recent.size >= 64) recent.clear();
    width = Math.max(...text.split('\n').map(cells));
    recent.set(text, width);
  }
  return width;
}
