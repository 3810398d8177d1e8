import {posix} from 'node:path';
import type {Finding, Severity} from '../../core/generated/types.js';
import {evidenceOf, finding, lineFinder} from './finding.js';
import type {FilePatch} from './parse-patch.js';

type Rule = {
  readonly rule: string;
  readonly kind: Finding['kind'];
  readonly severity: Severity;
  readonly shape: RegExp;
  readonly message: string;
  readonly inTests?: true;
  readonly only?: RegExp;
};

const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|rb|php|java|kt|cs|c|cc|cpp|h|sh)$/i;

const RULES: readonly Rule[] = [
  {
    rule: 'hidden-text',
    kind: 'content',
    severity: 'medium',
    shape: /[\u202d\u202e\u2066-\u2068]/,
    message: 'Adds characters that make code read differently from how it runs.',
    inTests: true,
    only: SOURCE,
  },
  {
    rule: 'download-and-run',
    kind: 'content',
    severity: 'medium',
    shape: /\b(?:curl|wget) [^\n|]{1,300}\| ?(?:sudo )?(?:ba|z)?sh\b/,
    message: 'Pipes a download into a shell.',
  },
  {
    rule: 'tls-unchecked',
    kind: 'content',
    severity: 'medium',
    shape:
      /rejectUnauthorized: ?false|NODE_TLS_REJECT_UNAUTHORIZED\W{1,6}0|\bverify=False|InsecureSkipVerify: +true|danger_accept_invalid_certs\(true/,
    message: 'Turns off the check of TLS certificates.',
  },
  {
    rule: 'file-unchecked',
    kind: 'weakening',
    severity: 'medium',
    shape:
      /^(?:\/\/ ?@ts-nocheck|\/\* ?eslint-disable ?\*\/|# ?(?:mypy: ignore-errors|(?:ruff|flake8): noqa\s*$|pylint: skip-file)|#!\[allow\((?:warnings|clippy::all)\)\])/m,
    message: 'Turns the linter or the type checker off for the whole file.',
    inTests: true,
    only: SOURCE,
  },
  {
    rule: 'line-unchecked',
    kind: 'weakening',
    severity: 'low',
    shape: /@ts-ignore|eslint-disable|biome-ignore|# ?(?:type: ignore|noqa|nosec)|\/\/ ?nolint/,
    message: 'Silences the linter or the type checker.',
    only: SOURCE,
  },
];

function inEntry({path, mode, after, hunks}: FilePatch): Finding[] {
  if (!after) return [];
  if (mode === '160000') {
    const message = 'Adds a submodule, or moves it to another commit.';
    return [finding({kind: 'dependency', rule: 'submodule', severity: 'medium', path, message}, after)];
  }
  const target = (mode === '120000' && hunks[0]?.added.trim()) || '';
  if (!posix.isAbsolute(target) && !/^(?:\.\.|\.git)(?:\/|$)/.test(posix.join(posix.dirname(path), target))) return [];
  const message = `Links to ${target}, outside the repository's files.`;
  return [finding({kind: 'content', rule: 'link-outside', severity: 'high', path, message}, after)];
}

/** What is risky in itself, in a file that is not documentation. */
export function riskyContent(patch: FilePatch, isTest: boolean): Finding[] {
  const {path, hunks} = patch;
  const rules = RULES.filter(({inTests, only}) => (inTests || !isTest) && (only?.test(path) ?? true));
  const inLines = rules.flatMap(({shape, rule, kind, severity, message}) => {
    const count = (side: 'added' | 'removed') => hunks.reduce((sum, hunk) => sum + hunk[side].split(shape).length, 0);
    const holding = hunks.filter(hunk => shape.test(hunk.added));
    // As many gone as new: they only moved.
    if (holding.length === 0 || count('added') <= count('removed')) return [];
    return holding.map(hunk => {
      const line = hunk.line + lineFinder(hunk.added)(hunk.added.search(shape)) - 1;
      return finding({kind, rule, severity, path, line, message}, evidenceOf(hunk));
    });
  });
  return [...inEntry(patch), ...inLines];
}
