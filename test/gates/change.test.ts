import {symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {describeChange} from '../../src/gates/change.js';
import type {Files} from '../support/world.js';
import {startFrom} from './inspect/changed.js';

function described(after: Files, before: Files = {}, project = {}) {
  const {scope, base, treeWith} = startFrom(before, {project});
  return describeChange(scope, base, treeWith(after));
}
const adding = (paths: string[], project = {}) =>
  described(Object.fromEntries(paths.map(path => [path, 'x\n'])), {}, project);

test('sensitive paths are high risk, in any letter case', async () => {
  const paths = [
    '.env',
    'Billing/a.rb',
    'app/(auth)/a.ts',
    'auth.py',
    'db/migrations/1.sql',
    'src/auth/keys.ts',
    'test/a.pem',
  ];
  const {risk, riskReasons} = await adding(paths);
  expect([risk, riskReasons.sort()]).toEqual(['high', paths.map(path => `sensitive path: ${path}`)]);
});

test('a word inside a name, a page about it or a test of it is not', async () => {
  expect(await adding(['design-tokens.ts', 'author.ts', 'tokenizer.py', '.env.example'])).toMatchObject({risk: 'low'});
  expect(await adding(['docs/auth.md', 'tests/auth/test_login.py'])).toMatchObject({risk: 'low', code: false});
});

test('a rename counts under both names', async () => {
  const before = {'src/auth/a.ts': 'one\n', 'AGENTS.md': 'two\n'};
  const change = await described(
    {'src/auth/a.ts': null, 'docs/a.md': 'one\n', 'AGENTS.md': null, 'b.md': 'two\n'},
    before,
  );
  expect(change).toMatchObject({fileCount: 2, risk: 'high', docsOnly: false, protectedPaths: ['AGENTS.md']});
});

test('prose and its pictures are docs only, at any size', async () => {
  const paths = [
    'README.md',
    'LICENSE',
    'app/pages/README.md',
    'docs/a.rst',
    'docs/b.mdx',
    'docs/img/c.png',
    'docs/d.txt',
  ];
  expect(await adding(paths)).toMatchObject({docsOnly: true, code: false, ui: false, large: true, risk: 'low'});
});

test.each([
  'docs/requirements.txt',
  'docs/CMakeLists.txt',
  'docs/conf.py',
  'docs/AGENTS.md',
  '.claude/commands/a.md',
  'app/blog/page.mdx',
  'src/pages/about.md',
  'src/authors/index.ts',
  'notes.md/run.js',
  'data.txt',
])('%s is not documentation', async path => expect((await adding([path])).docsOnly).toBe(false));

test('an executable or a link is not documentation', async () => {
  expect((await described({'docs/a.md': '#!/bin/sh\n'})).docsOnly).toBe(false);
  const {repo, scope, base, treeWith} = startFrom({});
  symlinkSync('README.md', join(repo.dir, 'b.md'));
  expect((await describeChange(scope, base, treeWith({}))).docsOnly).toBe(false);
});

test('a project adjusts the paths, but cannot exempt those that steer', async () => {
  const steering = ['.agent/project.yaml', '.github/workflows/ci.yml', '.husky/pre-commit', 'a\nb/claude.MD'];
  const project = {protected_paths: ['legal', '/a.ts'], unprotected_paths: ['src/auth/', '.*', '*.md']};
  const change = await adding([...steering, 'a.ts', 'src/a.ts', 'src/auth/a.ts', 'web/legal/a.ts'], project);
  expect(change.protectedPaths).toEqual([...steering, 'a.ts', 'web/legal/a.ts'].sort());
  expect(change.risk).toBe('medium');
});

test.each([
  ['src/total.ts', {risk: 'low', code: true, ui: false, structural: false, domain: false, riskReasons: []}],
  ['src/Cart.tsx', {risk: 'low', ui: true}],
  ['src/Cart.test.tsx', {code: false, ui: false}],
  ['pages/api/orders.ts', {risk: 'medium', domain: true, ui: false}],
  ['shop/models.py', {structural: true}],
  ['go.mod', {risk: 'medium', riskReasons: ['dependencies: go.mod']}],
])('%s is %j', async (path, facts) => expect(await adding([path])).toMatchObject(facts));

test('size counts lines, but not those of lock files', async () => {
  expect(await described({'a.ts': 'x\n'.repeat(200), 'yarn.lock': 'y\n'.repeat(500)})).toMatchObject({
    large: false,
    added: 700,
  });
  expect(await described({'a.ts': 'x\n'.repeat(201)})).toMatchObject({large: true, risk: 'medium'});
});

test('lists are capped, and files past the cap still count', async () => {
  const change = await adding([...Array.from({length: 250}, (_, n) => `.codex/${n}`), 'z/auth.ts']);
  expect([change.fileCount, change.files.length, change.protectedPaths.length, change.risk]).toEqual([
    251,
    200,
    200,
    'high',
  ]);
});

test('no change is not a docs change', async () => {
  expect(await described({})).toMatchObject({fileCount: 0, docsOnly: false, risk: 'low'});
});
