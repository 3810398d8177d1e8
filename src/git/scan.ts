import type {Folder, FolderGit} from './folder.js';
import {textOf} from './git.js';
import {entryAt, isDiverted, joinNames, parentsOf, type RawName, raw, splitNames} from './names.js';

/** How a folder differs from its index. `nested` is what a tree cannot hold. */
export type Scan = {readonly changed: RawName[]; readonly added: RawName[]; readonly nested: RawName[]};

export type ScanOptions = {
  readonly trackedOnly?: boolean;
  /** Untracked files that never enter the index. A name that ends in a slash stands for all beneath it. */
  readonly keptOut?: readonly RawName[];
};

const namedIn = (stderr: string, pattern: RegExp): RawName[] =>
  [...stderr.matchAll(pattern)].map(match => raw(match[1] as string));

/** `git status` and `git add` would do, but they start git inside each embedded repository, under its own settings. */
export async function scan(git: FolderGit, {trackedOnly, keptOut}: ScanOptions = {}): Promise<Scan> {
  const exit = await git([
    'ls-files',
    '-z',
    '-t',
    '--modified',
    ...(trackedOnly ? [] : ['--others', '--exclude-standard']),
  ]);
  const entries = splitNames(exit.stdout);
  const tagged = (tag: string): RawName[] => entries.filter(entry => entry[0] === tag).map(entry => entry.slice(2));
  const out = new Set(keptOut);
  const others = tagged('?').filter(name => !out.has(name) && !parentsOf(name).some(parent => out.has(`${parent}/`)));
  const unreadable = namedIn(exit.stderr, /^warning: could not open directory '(.+)\/'/gm);
  return {
    changed: tagged('C'),
    added: others.filter(name => !name.endsWith('/')),
    nested: [...others.filter(name => name.endsWith('/')).map(name => name.slice(0, -1)), ...unreadable],
  };
}

/** Still a file or a link, or simply gone: what `update-index` deals with by itself. */
function isPlain(dir: string, name: RawName): boolean {
  if (isDiverted(dir, name)) return false;
  const entry = entryAt(dir, name);
  return !entry || entry.isFile() || entry.isSymbolicLink();
}

export const dropFromIndex = (git: FolderGit, names: readonly RawName[]): Promise<unknown> =>
  git(['update-index', '--force-remove', '-z', '--stdin'], {input: joinNames(names)});

export type StageOptions = ScanOptions & {
  /** Called before the index changes. */
  readonly onChange?: (names: readonly RawName[]) => Promise<void>;
};

/** Brings the index up to the files, and gives what could not be put in it. A submodule keeps its commit. */
export async function stage(git: FolderGit, folder: Folder, options: StageOptions): Promise<RawName[]> {
  const {changed, added, nested} = await scan(git, options);
  const odd = new Set(changed.filter(name => !isPlain(folder.dir, name)));
  const links = odd.size === 0 ? new Set() : await gitlinksIn(git);
  const moved = [...odd].filter(name => links.has(name) && !isDiverted(folder.dir, name));
  const replaced = [...odd].filter(name => !moved.includes(name));
  const names = [...changed.filter(name => !odd.has(name)), ...added];
  if (names.length + replaced.length === 0) return [...nested, ...moved];
  await options.onChange?.([...names, ...replaced]);
  if (replaced.length > 0) {
    // What stands in their place shows only once they are gone.
    await dropFromIndex(git, replaced);
    return stage(git, folder, options);
  }
  const exit = await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
    input: joinNames(names),
  });
  return [...nested, ...moved, ...namedIn(exit.stderr, /^Ignoring path (.+)$/gm)];
}

async function gitlinksIn(git: FolderGit): Promise<Set<RawName>> {
  const entries = splitNames((await git(['ls-files', '-z', '--stage'])).stdout);
  return new Set(
    entries.filter(entry => entry.startsWith('160000')).map(entry => entry.slice(entry.indexOf('\t') + 1)),
  );
}

// A partial clone need not fetch the files that a sparse checkout leaves out.
export const writeTree = async (git: FolderGit): Promise<string> =>
  textOf((await git(['write-tree', '--missing-ok'])).stdout);
