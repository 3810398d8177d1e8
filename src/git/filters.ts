import type {Scope} from '../core/scope.js';
import {shellQuote} from '../core/text.js';
import {readConfig} from './config.js';

/** Options and variables for git that put the user's filters in a sandbox. */
export type Filters = {readonly args: string[]; readonly env: NodeJS.ProcessEnv; readonly close: () => Promise<void>};

// As `git lfs install` writes them. They run no file of the workspace, and must write to the repository's store.
const STOCK_LFS = /^(\/[\w./-]+\/)?git[- ]lfs (filter-process|(clean|smudge))( --skip)?( --)?( %f)?$/;

type Commands = [setting: string, command: string][];

const known = new WeakMap<Scope, Map<string, Commands>>();

/** Read once for each scope, so that a snapshot of unchanged files is one process. */
async function commandsOf(scope: Scope, dir: string, gitDir: string): Promise<Commands> {
  const read = async (): Promise<Commands> => {
    const env = {GIT_DIR: gitDir, GIT_WORK_TREE: dir};
    const settings = new Map(await readConfig(scope, '^filter\\..*\\.(clean|smudge|process)$', {env}));
    return [...settings].filter(([, command]) => command !== '' && !STOCK_LFS.test(command));
  };
  const byGitDir = known.get(scope) ?? new Map<string, Commands>();
  known.set(scope, byGitDir);
  const commands = byGitDir.get(gitDir) ?? (await read());
  byGitDir.set(gitDir, commands);
  return commands;
}

/**
 * Git starts a filter in the folder, where `./scripts/x` or `python -m x` finds whatever an agent has put there.
 * So each one runs in the read-only sandbox. Undefined when there is nothing to confine.
 */
export async function confineFilters(scope: Scope, dir: string, gitDir: string): Promise<Filters | undefined> {
  if (!scope.policy.tools.sandbox.enabled) return undefined;
  const commands = await commandsOf(scope, dir, gitDir);
  if (commands.length === 0) return undefined;
  const [{openSandbox}, {confinement}, {allowListed}] = await Promise.all([
    import('../sandbox/profile.js'),
    import('../sandbox/launch.js'),
    import('../sandbox/environment.js'),
  ]);
  const sandbox = await openSandbox(scope, {dir, write: false, network: false, purpose: 'check', readable: [gitDir]});
  const confine = confinement(scope.home, sandbox.config);
  // These show in the process list, and the URL of a proxy can hold a password.
  const variables = Object.entries({...allowListed(scope.env), TMPDIR: sandbox.env.TMPDIR, ...confine.env})
    .filter(([name]) => !/_PROXY$/i.test(name))
    .map(([name, value]) => `${name}=${value}`);
  const enter = `cd ${shellQuote(dir)} && export GIT_DIR=${shellQuote(gitDir)} GIT_WORK_TREE="$PWD" || exit`;
  // Codex reads settings from the folder that it starts in.
  const confined = (command: string): string =>
    `cd / && exec ${['env', '-i', ...variables, ...confine.argv, '/bin/sh', '-c', `${enter}\n${command}`, 'sh'].map(shellQuote).join(' ')}`;
  // In `clean` and `smudge` git puts the file's name for %f. It must reach the inner shell as an argument, not as code.
  const perFile = (command: string): string =>
    `${confined(command.replace(/%[%f]/g, mark => (mark === '%f' ? '"$1"' : '%'))).replaceAll('%', '%%')} %f`;
  return {
    args: commands.map(([setting], at) => `--config-env=${setting}=HARNESS_FILTER_${at}`),
    env: Object.fromEntries(
      commands.map(([setting, command], at) => [
        `HARNESS_FILTER_${at}`,
        setting.endsWith('.process') ? confined(command) : perFile(command),
      ]),
    ),
    close: sandbox.close,
  };
}
