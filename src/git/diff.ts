import type {FileChange} from '../core/generated/types.js';
import {git, gitFailure, type Place, tryGit} from './git.js';
import {objectsOnly} from './layout.js';

/** Plumbing, with each setting overridden that would still change what it prints. */
export const DIFF_TREE = [
  ...['--literal-pathspecs', '-c', 'diff.suppressBlankEmpty=false', 'diff-tree', '-r', '--find-renames', '-l1000'],
  ...['--no-ext-diff', '--no-textconv', '--ignore-submodules=none'],
];

const STATUS: Record<string, FileChange['status']> = {A: 'added', D: 'deleted', R: 'renamed'};

export async function diffFiles(place: Place, from: string, to: string): Promise<FileChange[]> {
  if (from === to) return [];
  const output = await git(place, [...DIFF_TREE, '-z', '--raw', '--numstat', from, to, '--'], await objectsOnly(place));
  const fields = output.split('\0');
  let at = 0;
  const next = (): string => fields[at++] as string;
  const names: Pick<FileChange, 'path' | 'from' | 'status'>[] = [];
  while (fields[at]?.startsWith(':')) {
    const status = STATUS[next().split(' ')[4]?.[0] as string] ?? 'modified';
    names.push(status === 'renamed' ? {from: next(), path: next(), status} : {path: next(), status});
  }
  // The counts follow in the same order.
  return names.map(name => {
    const [added, removed] = next().split('\t');
    if (name.status === 'renamed') at += 2;
    return {...name, added: Number(added) || 0, removed: Number(removed) || 0, binary: added === '-'};
  });
}

export type DiffOptions = {readonly maxBytes: number; readonly context?: number; readonly paths?: readonly string[]};

/** A patch of at most `maxBytes`. One that is cut ends with a whole line, unless its first line is too long. */
export async function diffText(
  place: Place,
  from: string,
  to: string,
  {maxBytes, context = 3, paths}: DiffOptions,
): Promise<{patch: string; cut: boolean}> {
  if (from === to || paths?.length === 0) return {patch: '', cut: false};
  const args = [...DIFF_TREE, '--patch', `--unified=${context}`, from, to, '--', ...(paths ?? [])];
  const exit = await tryGit(place, args, {...(await objectsOnly(place)), maxBytes});
  if (exit.code !== 0 && !exit.cut) throw gitFailure(args, exit);
  const end = exit.cut ? exit.stdout.lastIndexOf('\n') + 1 || undefined : undefined;
  return {patch: exit.stdout.subarray(0, end).toString(), cut: exit.cut};
}

/** Undefined when the tree has no file at that path. */
export async function readFileAt(place: Place, treeish: string, path: string): Promise<string | undefined> {
  const args = ['cat-file', 'blob', `${treeish}:${path}`];
  const exit = await tryGit(place, args);
  if (exit.code === 0 && !exit.cut) return exit.stdout.toString();
  // Tells an absent file from an absent tree or an object that cannot be read.
  const entry = await git(place, ['--literal-pathspecs', 'ls-tree', '--full-tree', treeish, '--', path]);
  if (/^\d+ blob /.test(entry)) throw gitFailure(args, exit);
  return undefined;
}
