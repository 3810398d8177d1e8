import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import {dirname, join} from 'node:path';
import {HarnessError} from '../core/errors.js';
import {ifPresent} from '../core/files.js';
import type {Workspace} from '../core/generated/types.js';
import {hashOf} from '../core/hash.js';
import {LIMITS} from '../core/limits.js';
import {secretsInFile} from '../core/mask.js';
import type {Scope} from '../core/scope.js';
import {gitBytes, gitFailure, type Place, tryGit} from './git.js';
import {entryAt, isDiverted, joinNames, pathIn, type RawName, raw, readable, readNames, splitNames} from './names.js';
import {ready} from './state.js';

/** The files of the user's checkout that `.worktreeinclude` matches and git ignores. */
export async function listIncluded(place: Place): Promise<RawName[]> {
  const patterns = join(place.repo, '.worktreeinclude');
  if (!existsSync(patterns)) return [];
  const matched = await gitBytes(place, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${patterns}`]);
  // With `./` a leading colon is part of the name.
  const files = splitNames(matched).flatMap(name => (name.endsWith('/') ? [] : `./${name}`));
  if (files.length === 0) return [];
  const args = ['check-ignore', '--no-index', '-z', '--stdin'];
  const exit = await tryGit(place, args, {input: joinNames(files)});
  if (exit.code > 1) throw gitFailure(args, exit);
  const names = splitNames(exit.stdout).map(name => name.slice(2));
  if (names.length <= LIMITS.includedFiles) return names;
  throw new HarnessError({
    code: 'too-many-included',
    message: `.worktreeinclude selects ${names.length} files, and the limit is ${LIMITS.includedFiles}.`,
    next: 'List only files such as .env there, and let `setup` in .agent/project.yaml install dependencies.',
  });
}

const listFile = (scope: Scope, dir: string): string => join(scope.home.dir, 'git', 'included', hashOf(dir));

export const copiesIn = (scope: Scope, dir: string): RawName[] => readNames(listFile(scope, dir));

export function removeCopies(scope: Scope, dir: string): void {
  for (const name of copiesIn(scope, dir)) {
    if (!isDiverted(dir, name)) rmSync(pathIn(dir, name), {recursive: true, force: true});
  }
  rmSync(listFile(scope, dir), {force: true});
}

function copyOne(repo: string, dir: string, name: RawName): void {
  const [from, to] = [pathIn(repo, name), pathIn(dir, name)];
  mkdirSync(pathIn(dir, dirname(name)), {recursive: true});
  // A link to a file is copied as the file, because its target may be out of the sandbox's reach.
  const original = ifPresent(() => statSync(from));
  if (original?.isFile()) {
    copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    // It keeps its age, so a copy that is newer than the list of copies has been edited.
    utimesSync(to, original.atime, original.mtime);
  } else {
    symlinkSync(readlinkSync(from, 'buffer'), to);
  }
}

/** Copies the included files from the user's checkout, but never over a file of the tree or through a link. */
export async function copyIncluded(scope: Scope, dir: string): Promise<string[]> {
  const wanted = await listIncluded(scope);
  removeCopies(scope, dir);
  const names = wanted.filter(name => !isDiverted(dir, name) && !entryAt(dir, name));
  if (names.length === 0) return [];
  // Listed first, so that no crash leaves a copy that could pass for the agent's own file.
  writeFileSync(ready(listFile(scope, dir)), joinNames(names));
  for (const name of names) copyOne(scope.repo, dir, name);
  return names.map(readable);
}

/** Copies that were edited after they were made, and whose content the user's checkout does not have. */
export function editedCopies(scope: Scope, dir: string): string[] {
  const copiedAt = ifPresent(() => statSync(listFile(scope, dir)).mtimeMs) ?? 0;
  const isEdited = (name: RawName): boolean => {
    const copy = entryAt(dir, name);
    if (!copy?.isFile() || copy.mtimeMs < copiedAt) return false;
    return !ifPresent(() => readFileSync(pathIn(scope.repo, name)))?.equals(readFileSync(pathIn(dir, name)));
  };
  return copiesIn(scope, dir).filter(isEdited).map(readable);
}

/** The secrets in the included files, as the user has them now and as the workspace does. */
export async function includedSecrets({repo, dir, included}: Workspace): Promise<string[]> {
  const secrets = included.map(raw).flatMap(name => {
    const isCopied = dir !== repo && !isDiverted(dir, name) && entryAt(dir, name)?.isFile();
    return [pathIn(repo, name), ...(isCopied ? [pathIn(dir, name)] : [])].flatMap(secretsAt);
  });
  return [...new Set(secrets)];
}

/** The secrets in the files that a new workspace would be given. */
export const originalSecrets = async (place: Place): Promise<string[]> =>
  (await listIncluded(place)).flatMap(name => secretsAt(pathIn(place.repo, name)));

function secretsAt(path: Buffer): string[] {
  const entry = ifPresent(() => statSync(path));
  if (!entry?.isFile() || entry.size > LIMITS.configBytes) return [];
  const content = readFileSync(path);
  return content.includes(0) ? [] : secretsInFile(content.toString());
}
