import {readFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {keyLabel} from '../../src/tui/keys/binding.js';
import {KEY_TABLE} from '../../src/tui/keys/table.js';

const PAGE = new URL('../../docs/control-room.md', import.meta.url).pathname;

test('docs/control-room.md has the keys of the key table (`npx vitest run test/tui/docs -u` writes them)', async () => {
  const tables = KEY_TABLE.map(({title, bindings}) => {
    const rows = bindings.map(
      binding => `| \`${keyLabel(binding).replaceAll(' ', '` `')}\` | ${binding.label} | ${binding.says} |`,
    );
    return [`### ${title}`, '', '| Key | Command | Does |', '|---|---|---|', ...rows, ''].join('\n');
  });
  const [before, , after] = readFileSync(PAGE, 'utf8').split(/<!-- \/?keys -->/);
  await expect(`${before}<!-- keys -->\n${tables.join('\n')}<!-- /keys -->${after}`).toMatchFileSnapshot(PAGE);
});
