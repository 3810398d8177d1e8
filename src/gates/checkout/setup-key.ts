import {statSync} from 'node:fs';
import {delimiter, join, normalize} from 'node:path';
import {hashOf} from '../../core/hash.js';
import type {Scope} from '../../core/scope.js';
import {git} from '../../git/git.js';
import {realPath} from '../../sandbox/paths.js';
import {projectMatcher} from '../inspect/classes.js';

/** The files from which package managers decide what to install. */
export const isManifest = projectMatcher(
  `package.json npm-shrinkwrap.json *.lock *.lockb *-lock.json *-lock.yaml pnpm-workspace.yaml .pnpmfile.* patches
  .npmrc .yarnrc .yarnrc.yml .yarn bunfig.toml deno.json binding.gyp *.prisma *.tgz *.whl
  pyproject.toml setup.py setup.cfg Pipfile uv.toml requirements *requirements*.txt constraints*.txt
  go.mod go.sum go.work go.work.sum Cargo.toml .cargo rust-toolchain* Gemfile *.gemspec composer.json
  pom.xml *.gradle *.gradle.kts mix.exs .gitmodules .pre-commit-config.yaml
  .nvmrc .node-version .python-version .ruby-version .tool-versions mise.toml .mise.toml
  **/scripts/{setup,bootstrap,prepare,install,preinstall,postinstall}*`.split(/\s+/),
);

const TOOLCHAINS = ['node', 'python3', 'go', 'rustc', 'ruby', 'java'];

/** Changes with the task's PATH, and when a toolchain on it is replaced. */
export function toolchainStamp({env}: Scope): string {
  const dirs = env.PATH?.split(delimiter) ?? [];
  const programs = TOOLCHAINS.flatMap(name => dirs.flatMap(dir => realPath(join(dir, name))).slice(0, 1));
  // Version managers give each shell a link of its own to the same folder.
  return hashOf(
    [...new Set(dirs.flatMap(realPath))],
    programs.map(path => [path, statSync(path).mtimeMs]),
  );
}

/** Stands while running `setup` on the tree would install the same things. */
export async function setupKey(scope: Scope, tree: string): Promise<string> {
  const {setup, env, setup_env} = scope.project;
  if (!setup) return 'none';
  const named = new Set(setup.split(/[\s;&|()<>='"]+/).map(normalize));
  if (named.has('make')) named.add('Makefile');
  const entries = (await git(scope, ['ls-tree', '-r', '-z', '--full-tree', tree])).split('\0').filter(entry => {
    const path = entry.slice(entry.indexOf('\t') + 1);
    return path !== '' && (named.has(path) || isManifest(path));
  });
  return hashOf(setup, env, setup_env, toolchainStamp(scope), entries);
}
