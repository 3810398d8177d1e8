import {looksRandom} from './judge.js';
import type {Shaped} from './shapes.js';

const BEGIN = /-----BEGIN[ A-Z\d]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const NEXT = /-----(?:END|BEGIN)|[A-Za-z\d+/]{40}/;
const REST_OF_LINE = /[A-Za-z\d+/=]*/y;
/** Room between two lines of a key for headers, quotes, indents and a log's prefixes. */
const GAP = 240;

/** The bodies of PEM keys, however they are quoted, and also when the text ends before the key does. */
export function* privateKeys(text: string): Generator<Shaped> {
  for (const header of text.matchAll(BEGIN)) {
    let start: number | undefined;
    let end = header.index + header[0].length;
    for (;;) {
      const next = NEXT.exec(text.slice(end, end + GAP));
      if (!next || next[0] === '-----BEGIN') break;
      if (next[0] === '-----END') {
        end += text.slice(end, end + next.index).replace(/(?:\\n|[^A-Za-z\d=])+$/, '').length;
        break;
      }
      start ??= end + next.index;
      REST_OF_LINE.lastIndex = end + next.index;
      REST_OF_LINE.test(text);
      end = REST_OF_LINE.lastIndex;
    }
    if (start === undefined || end - start < 60) continue;
    const sureness = looksRandom(
      text
        .slice(start, end)
        .replace(/[^A-Za-z\d]/g, '')
        .slice(-200),
    )
      ? 'issued'
      : 'likely';
    yield {rule: 'private-key', sureness, start, end};
  }
}
