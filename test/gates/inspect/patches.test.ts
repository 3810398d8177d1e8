import fc from 'fast-check';
import {expect, test} from 'vitest';
import type {FilePatch} from '../../../src/gates/inspect/parse-patch.js';
import {eachPatch} from '../../../src/gates/inspect/patches.js';
import {startFrom} from './changed.js';

const line = fc.constantFrom(
  'a',
  'b',
  'c',
  '',
  'é\r',
  'diff --git a b',
  '@@ -1 +1 @@',
  '++ a',
  '-- a',
  '\\ No newline',
);
const text = fc.array(line, {maxLength: 30}).map(lines => lines.map(content => `${content}\n`).join(''));
const name = fc.string({unit: fc.constantFrom(...'a é"\\\t\n\u0001'), maxLength: 5});

test("a file's hunks turn its old text into its new, whatever the names and lines", async () => {
  const files = fc
    .sample(fc.record({name, before: text, after: text}), {seed: 1, numRuns: 300})
    .map((file, index) => ({...file, name: `${index}${file.name}`.normalize('NFC')}));
  const side = (key: 'before' | 'after') => Object.fromEntries(files.map(file => [file.name, file[key]]));
  const {scope, base, treeWith} = startFrom(side('before'));
  const patches = new Map<string, FilePatch>();
  await eachPatch(scope, [base.tree, treeWith(side('after'))], patch => void patches.set(patch.path, patch));

  const linesOf = (content: string): string[] => content.match(/[^\n]*\n/g) ?? [];
  for (const {name, before, after} of files) {
    const lines = linesOf(before);
    for (const {line, added, removed} of patches.get(name)?.hunks ?? []) {
      expect(lines.splice(line - 1, linesOf(removed).length, ...linesOf(added)).join('')).toBe(removed);
    }
    expect(lines.join('')).toBe(after);
  }
});
