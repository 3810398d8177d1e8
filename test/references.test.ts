import {expect, test} from 'vitest';
import {buildProgram} from '../src/cli/program.js';
import {ALL_RULES} from '../src/engine/router/route.js';

// These pages are made from the code. `npx vitest run test/references.test.ts -u` writes them anew.

test('docs/rules.md is current', async () => {
  const page = [
    '# Router rules',
    'The first rule that applies decides the next step. The last two come before any model turn that another rule has chosen.\nEach decision is journalled under its rule, which `harness why` and `harness tail --verbose` show.',
    ALL_RULES.map(({id, says}) => `- \`${id}\`: ${says}`).join('\n'),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../docs/rules.md');
});

test('docs/commands.md is current', async () => {
  const sections = buildProgram().commands.map(command => {
    let help = '';
    command
      .configureOutput({writeOut: text => (help += text), getOutHelpWidth: () => 120, getOutHasColors: () => false})
      .outputHelp();
    return `## ${command.name()}\n\n\`\`\`\n${help.replace(/^ {2}(--json|--verbose|-h, --help) .*\n/gm, '').replace('Options:\n\n', '')}\`\`\``;
  });
  const intro =
    'Every command takes `--json` and `--verbose`. Any unique prefix names a run. The exit status is 0 for done, 1 for failed,\n' +
    '2 for bad input, and 3 when a followed run waits for a person. With `--json` an error is `{"error": {code, message, next}}`.';
  await expect(`${['# Commands', intro, ...sections].join('\n\n')}\n`).toMatchFileSnapshot('../docs/commands.md');
});
