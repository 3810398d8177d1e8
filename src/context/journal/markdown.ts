import {oneLine, plain} from '../../core/text.js';
import {type Maybe, paragraphs} from '../blocks.js';

/** Text from anywhere on one line, where it can open no link, image, tag or block. */
export const inline = (text: string): string =>
  oneLine(text)
    .replace(/[\\`*[\]<]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&')
    .replace(/^[#>+~=-]/, '\\$&');

/** Text from anywhere, line for line, in a block that it cannot leave. */
export function fenced(text: string): string {
  const lines = plain(text).trim().split('\n');
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  // Git and the quality gate would take a line that begins like this for an unresolved conflict.
  const safe = lines.map(line => line.trimEnd().replace(/^(?=([<=>|])\1{6})/, ' '));
  return [`${fence}text`, ...safe, fence].join('\n');
}

export const bullets = (items: readonly Maybe[]): string => items.flatMap(item => (item ? `- ${item}` : [])).join('\n');

/** Nothing when it has no content. */
export const section = (title: string, ...parts: Maybe[]): string | false =>
  parts.some(Boolean) && paragraphs(`## ${title}`, ...parts);

export const page = (title: string, ...parts: Maybe[]): string => `${paragraphs(`# ${title}`, ...parts)}\n`;
