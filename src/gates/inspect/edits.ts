import type {Finding} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import {git, gitFailure, type Place, tryGit} from '../../git/git.js';
import {tooLarge} from './finding.js';
import type {FilePatch} from './parse-patch.js';

export type Entry = Omit<FilePatch, 'hunks'>;

/** A changed file, whole on both sides. A side where it does not exist is undefined. */
export type Edit = {readonly path: string; readonly from: string; readonly before?: string; readonly after?: string};

const asLines = (names: readonly string[]): string => names.map(name => `${name}\n`).join('');
const asTyped = (bytes: Buffer): string =>
  bytes
    .toString()
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n');

/** Objects by any name that git knows, in two processes. One that is too large is null; a missing one is absent. */
export async function readObjects(place: Place, wanted: readonly string[]): Promise<Map<string, string | null>> {
  const names = [...new Set(wanted)].filter(name => !/[\r\n]/.test(name));
  const objects = new Map<string, string | null>();
  if (names.length === 0) return objects;
  const listed = await git(place, ['cat-file', '--batch-check=%(objectname) %(objectsize)'], {input: asLines(names)});
  let room: number = LIMITS.scanBytes / 2;
  const fitting = listed.split('\n').flatMap((line, index) => {
    const [, id, bytes] = /^([\da-f]+) (\d+)$/.exec(line) ?? [];
    const [name, size] = [names[index] as string, Number(bytes)];
    if (id) objects.set(name, null);
    if (!id || size > Math.min(room, LIMITS.scanWholeFileBytes)) return [];
    room -= size;
    return [{name, id, size}];
  });
  const args = ['cat-file', '--batch='];
  const exit = await tryGit(place, args, {input: asLines(fitting.map(({id}) => id))});
  if (exit.code !== 0) throw gitFailure(args, exit);
  // Each object stands between an empty header line and a line break.
  let at = 0;
  for (const {name, size} of fitting) {
    objects.set(name, asTyped(exit.stdout.subarray(at + 1, at + 1 + size)));
    at += size + 2;
  }
  return objects;
}

/** The names of an entry's two sides. Git gives no ids for a file that was only renamed. */
export const sidesOf = ({before, after, from, path}: Entry, base: string): (string | undefined)[] =>
  before || after || from === path ? [before, after] : [`${base}:${from}`, `${base}:${from}`];

export function editsOf(entries: readonly Entry[], base: string, objects: Map<string, string | null>) {
  const edits: Edit[] = [];
  const unread: Finding[] = [];
  for (const entry of entries) {
    const {path, from} = entry;
    const [before, after] = sidesOf(entry, base).map(name => (name === undefined ? undefined : objects.get(name)));
    if (before === null || after === null) unread.push(tooLarge(path, 'This file', entry.after));
    else edits.push({path, from, before, after});
  }
  return {edits, unread};
}
