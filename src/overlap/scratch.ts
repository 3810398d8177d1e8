import {createHash} from 'node:crypto';
import {mkdirSync, mkdtempSync, symlinkSync, writeFileSync} from 'node:fs';
import {rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {deflateSync} from 'node:zlib';
import {type GitOptions, git, gitFailure, type Place, tryGit} from '../git/git.js';
import type {Exit} from '../sandbox/spawn.js';

/** What a scratch directory takes from the repository. */
export type Layout = {readonly commonDir: string; readonly hash: string; readonly settings: NodeJS.ProcessEnv};

/**
 * A throwaway git directory that borrows the repository's objects. It has none of the user's configuration, so there
 * is no merge driver, filter or remote for git to start, and what a trial merge writes goes away with it.
 */
export type Scratch = {
  tryGit(args: readonly string[], options?: GitOptions): Promise<Exit>;
  /** Git's output. Throws when git fails. */
  git(args: readonly string[], lines?: readonly string[]): Promise<Buffer>;
  commit(tree: string, parents: readonly string[]): string;
};

// The settings that change a merge's answer and start no program.
const SETTINGS =
  '^((merge|diff)\\.rename(s|limit)|merge\\.(directoryrenames|default)|diff\\.algorithm|core\\.attributesfile)$';

// Git walks history newest first, so a throwaway commit is dated after any real one.
const SIGNATURE = 'harness <harness@localhost> 4000000000 +0000';

export async function readLayout(place: Place): Promise<Layout> {
  const [facts, config] = await Promise.all([
    git(place, ['rev-parse', '--show-object-format', '--path-format=absolute', '--git-common-dir']),
    tryGit(place, ['config', '-z', '--get-regexp', SETTINGS]),
  ]);
  const [hash = '', ...commonDir] = facts.split('\n');
  const entries = config.stdout.toString().split('\0').slice(0, -1);
  const settings: NodeJS.ProcessEnv = {GIT_CONFIG_COUNT: String(entries.length)};
  for (const [index, entry] of entries.entries()) {
    const [key, value = 'true'] = entry.split('\n');
    settings[`GIT_CONFIG_KEY_${index}`] = key;
    settings[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  return {commonDir: commonDir.join('\n'), hash, settings};
}

function fill(dir: string, {commonDir, hash}: Layout): void {
  mkdirSync(join(dir, 'objects/info'), {recursive: true});
  mkdirSync(join(dir, 'refs'));
  writeFileSync(join(dir, 'HEAD'), 'ref: refs/heads/none\n');
  const config = `[core]\nrepositoryFormatVersion=1\nlooseCompression=0\n[extensions]\nobjectFormat=${hash}\n`;
  writeFileSync(join(dir, 'config'), config);
  writeFileSync(join(dir, 'objects/info/alternates'), `${join(commonDir, 'objects')}\n`);
  for (const name of ['info', 'shallow']) symlinkSync(join(commonDir, name), join(dir, name));
}

/** Writes a loose object itself: `git commit-tree` would cost a process for each. */
function writeCommit(dir: string, hash: string, tree: string, parents: readonly string[]): string {
  const links = parents.map(parent => `parent ${parent}\n`).join('');
  const body = `tree ${tree}\n${links}author ${SIGNATURE}\ncommitter ${SIGNATURE}\n\nTrial\n`;
  const object = `commit ${body.length}\0${body}`;
  const id = createHash(hash).update(object).digest('hex');
  const folder = join(dir, 'objects', id.slice(0, 2));
  mkdirSync(folder, {recursive: true});
  writeFileSync(join(folder, id.slice(2)), deflateSync(object));
  return id;
}

export async function withScratch<T>(place: Place, layout: Layout, work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'harness-overlap-'));
  const env = {
    ...layout.settings,
    GIT_DIR: dir,
    // Only read, for `.gitattributes` and submodules, as `git merge` in that checkout would.
    GIT_WORK_TREE: place.repo,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_PARAMETERS: undefined,
  };
  const commits = new Map<string, string>();
  const scratch: Scratch = {
    tryGit: (args, options) => tryGit(place, args, {...options, env}),
    async git(args, lines) {
      const exit = await scratch.tryGit(args, {input: lines?.map(line => `${line}\n`).join('')});
      if (exit.code !== 0 || exit.cut) throw gitFailure(args, exit);
      return exit.stdout;
    },
    commit(tree, parents) {
      const key = [tree, ...parents].join();
      const id = commits.get(key) ?? writeCommit(dir, layout.hash, tree, parents);
      commits.set(key, id);
      return id;
    },
  };
  try {
    fill(dir, layout);
    return await work(scratch);
  } finally {
    await rm(dir, {recursive: true, force: true});
  }
}
