import {posix} from 'node:path';
import type {Finding} from '../../../core/generated/types.js';
import type {Matcher} from '../classes.js';
import {at, canonical, parseDocument} from '../documents.js';
import type {Edit} from '../edits.js';
import {finding} from '../finding.js';
import {HASH_LEXER, lex, SLASH_LEXER, unformatted} from './languages.js';

type Reader = (text: string, path: string) => string;

const uncommented: Reader = (text, path) =>
  lex(text, /\.(?:[cm]?[jt]s|jsonc?)$/i.test(path) ? SLASH_LEXER : HASH_LEXER).code;

const keys =
  (...names: string[]): Reader =>
  (text, path) => {
    const document = parseDocument(path, text);
    return canonical(names.map(name => at(document, name)));
  };

/** The top-level blocks of a file that match. */
const blocks =
  (start: RegExp, wanted: RegExp): Reader =>
  (text, path) =>
    unformatted(
      uncommented(text, path)
        .split(start)
        .filter(block => wanted.test(block))
        .join(''),
    );

const PYTHON_TOOLS = ['pytest', 'ruff', 'mypy', 'pyright', 'coverage', 'pylint', 'tox', 'ty', 'bandit'];
const CARGO_TARGETS = ['lints', 'workspace.lints', 'workspace.exclude', 'workspace.default-members', 'profile.test'];

// Files that are about much else too. Only these parts of them govern checks.
const SHARED: readonly [RegExp, Reader][] = [
  [/^package\.json$/, keys('jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore', 'xo', 'lint-staged')],
  [/^pyproject\.toml$/, keys(...PYTHON_TOOLS.map(tool => `tool.${tool}`))],
  [/^Cargo\.toml$/, keys(...CARGO_TARGETS, 'package.autotests', 'lib.test', 'lib.doctest', 'lib.harness')],
  [/^setup\.cfg$/, blocks(/^(?=\[)/m, /^\[(?:tool:pytest|mypy|flake8|coverage|pylint)/)],
  [/^vite\.config\./, blocks(/^(?= {0,4}\t?\w+:|\S)(?! {3})/m, /^\s*test:/)],
  [
    /^conftest\.py$/,
    blocks(
      /^(?<!^@.*\n)(?=[^\s)\]}])/m,
      /\bpytest_\w+|collect_ignore|autouse ?= ?True|\b(?:sys\.exit|os\._exit)\b|sys\.modules|pytest\.(?:skip|xfail|exit)/,
    ),
  ],
];

const readerOf = (path: string): Reader | undefined => SHARED.find(([name]) => name.test(posix.basename(path)))?.[1];

export const holdsSettings = (path: string): boolean => readerOf(path) !== undefined;

/** A change, other than of comments or layout, to the settings of a test runner, linter or type checker. */
export function settingFindings({path, from, before = '', after = ''}: Edit, isSettings: Matcher): Finding[] {
  const whole: Reader = (text, name) => unformatted(uncommented(text, name));
  const read = readerOf(path) ?? readerOf(from) ?? whole;
  const [old, now] = [read(before, from), read(after, path)];
  // Under another name, the tool no longer reads it.
  const isMoved =
    from !== path && (isSettings(from) !== isSettings(path) || holdsSettings(from) !== holdsSettings(path));
  if (old === now && !(isMoved && old !== read('', from))) return [];
  const message = 'Changes the settings of a test runner, linter or type checker.';
  return [finding({kind: 'weakening', rule: 'check-settings', severity: 'medium', path, message}, [old, now])];
}
