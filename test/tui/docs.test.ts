import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {installed} from '../../src/core/install.js';
import {keyLabel} from '../../src/tui/keys/binding.js';
import {KEY_TABLE} from '../../src/tui/keys/table.js';

const PAGE = installed('docs', 'control-room.md');

/** With its columns lined up, as the formatter leaves a table. */
function table(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map(row => row[column]?.length ?? 0)));
  const line = (row: string[]) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |\n`;
  return [head, widths.map(width => '-'.repeat(width)), ...rows].map(line).join('');
}

test('docs/control-room.md has the keys of the key table (`npx vitest run test/tui/docs -u` writes them)', async () => {
  const sections = KEY_TABLE.map(({title, bindings}) => {
    const rows = bindings.map(each => [`\`${keyLabel(each).replaceAll(' ', '` `')}\``, each.label, each.says]);
    return `### ${title}\n\n${table(['Key', 'Command', 'Does'], rows)}\n`;
  });
  const [before, , after] = readFileSync(PAGE, 'utf8').split(/<!-- \/?keys -->/);
  await expect(`${before}<!-- keys -->\n\n${sections.join('')}<!-- /keys -->${after}`).toMatchFileSnapshot(PAGE);
});
