import {readdirSync, readFileSync, statSync} from 'node:fs';
import {basename, delimiter, dirname, isAbsolute, join, relative} from 'node:path';
import type {Scope} from '../core/scope.js';
import {isWithin, realPath} from './paths.js';

/** Most folders that are tried here do not exist, or are not ours to read. */
function entries(dir: string, pattern = /^/): string[] {
  try {
    return readdirSync(dir).flatMap(name => (pattern.test(name) ? join(dir, name) : []));
  } catch {
    return [];
  }
}

/** The installations behind a folder on PATH. The shims of pyenv, asdf and mise may stand for any of theirs. */
const prefixesOf = (bin: string): string[] =>
  basename(bin) === 'shims'
    ? ['versions', 'installs/python'].flatMap(folder => entries(join(dirname(bin), folder)))
    : [dirname(bin)];

/** A `.pth` file lists folders to import from. A finder of setuptools maps each package to its own path. */
function importRoots(file: string): string[] {
  if (!realPath(file).some(path => statSync(path).isFile())) return [];
  const text = readFileSync(file, 'utf8');
  if (file.endsWith('.pth')) return text.split(/\r?\n/).filter(isAbsolute);
  const mapping = /^MAPPING\b.*/m.exec(text)?.[0] ?? '';
  return [...mapping.matchAll(/'\w+': '([^']+)'/g)].map(([, path]) => dirname(path as string));
}

/**
 * After `pip install -e .`, the user's Python imports the project from their checkout, wherever it runs: a gate would
 * pass on code that the run never touched. PYTHONPATH comes first, so it names the same folders of `dir`.
 */
export function editableInstalls({env, repo}: Scope, dir: string): {PYTHONPATH?: string} {
  const roots = [...new Set(env.PATH?.split(delimiter).filter(isAbsolute))]
    .flatMap(prefixesOf)
    .flatMap(prefix => entries(join(prefix, 'lib'), /^(python|pypy)\d/))
    .flatMap(lib => entries(join(lib, 'site-packages'), /\.pth$|^__editable__.*\.py$/))
    .flatMap(importRoots)
    .flatMap(realPath)
    .filter(root => isWithin(root, repo));
  const own = new Set(roots.map(root => join(dir, relative(repo, root))));
  return own.size > 0 ? {PYTHONPATH: [...own].join(delimiter)} : {};
}
