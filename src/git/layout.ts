import {git, type Place} from './git.js';

/** `gitDir` belongs to the user's checkout alone; `commonDir` holds what all worktrees share. */
export type Layout = {readonly gitDir: string; readonly commonDir: string};

const known = new Map<string, Layout>();

/** Asked once, so a `.git` file that is rewritten during an in-place run does not lead us elsewhere. */
export async function layoutOf(place: Place): Promise<Layout> {
  const layout = known.get(place.repo) ?? (await askLayout(place));
  known.set(place.repo, layout);
  return layout;
}

async function askLayout(place: Place): Promise<Layout> {
  const ask = (...flags: string[]): Promise<string> => git(place, ['rev-parse', '--path-format=absolute', ...flags]);
  const lines = (await ask('--git-dir', '--git-common-dir')).split('\n');
  // Git cannot quote these paths, so two that hold a newline have to be asked for one by one.
  const [gitDir, commonDir] =
    lines.length === 2 ? lines : await Promise.all([ask('--git-dir'), ask('--git-common-dir')]);
  return {gitDir: gitDir as string, commonDir: commonDir as string};
}

/**
 * Options for a command that works on objects alone. Git would take attributes from the files and the index of the
 * checkout, where they can hide a diff or name a driver to run, so it is shown neither.
 */
export async function objectsOnly(place: Place): Promise<{cwd: string; env: NodeJS.ProcessEnv}> {
  const {gitDir} = await layoutOf(place);
  return {cwd: gitDir, env: {GIT_DIR: gitDir, GIT_WORK_TREE: gitDir, GIT_INDEX_FILE: `${gitDir}/harness/no-index`}};
}
