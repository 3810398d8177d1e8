import {existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {errorCode} from '../core/errors.js';
import type {Scope} from '../core/scope.js';
import {userHome} from './paths.js';
import {holdsSecret, type ToolConfigs, withoutSecrets} from './tool-config.js';

/** Folders that stand in for those that tools write under the user's home. */
export type Caches = {readonly downloads: string; readonly builds: string};

const DOWNLOADS = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  pnpm_config_store_dir: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  COREPACK_HOME: 'corepack',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  PRE_COMMIT_HOME: 'pre-commit',
  GRADLE_USER_HOME: 'gradle',
  // The root itself, so that no link on the way can divert the user's settings, which we put there.
  CARGO_HOME: '.',
};

const BUILDS = {
  XDG_STATE_HOME: 'state',
  GOCACHE: 'go-build',
  GOLANGCI_LINT_CACHE: 'golangci-lint',
  CCACHE_DIR: 'ccache',
  POETRY_VIRTUALENVS_PATH: 'virtualenvs',
  WORKON_HOME: 'virtualenvs',
  HATCH_DATA_DIR: 'hatch',
  BUILDX_CONFIG: 'buildx',
};

const under = (root: string, folders: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, join(root, folder)]));

/**
 * Makes a folder that several sandboxes write at once. Codex guards these names in every writable folder, and where
 * one is missing it makes and removes a stand-in, which would pull it from under another sandbox that is starting.
 */
export function makeSharedFolder(dir: string): void {
  for (const name of ['.git', '.codex', '.agents', '.aws']) mkdirSync(join(dir, name, 'reserved'), {recursive: true});
}

function linkCargoSettings(from: string, cargoHome: string): void {
  try {
    mkdirSync(cargoHome, {recursive: true});
    if (lstatSync(cargoHome).isDirectory()) symlinkSync(from, join(cargoHome, 'config.toml'));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/** Points tools at the caches, and at copies without tokens of the settings that they may not read. */
export function toolEnv({env, repo, project}: Scope, caches: Caches, tmp: string, configs: ToolConfigs) {
  const tools: Record<string, string> = {
    ...under(caches.downloads, DOWNLOADS),
    ...under(caches.builds, BUILDS),
    ...under(tmp, {TMPDIR: '.', DOCKER_CONFIG: 'docker', npm_config_logs_dir: 'npm-logs'}),
    NETRC: '/dev/null',
    npm_config_update_notifier: 'false',
    COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
    GIT_TERMINAL_PROMPT: '0',
  };
  for (const [name, config] of Object.entries({NPM_CONFIG_USERCONFIG: configs.npm, PIP_CONFIG_FILE: configs.pip})) {
    if (!config) continue;
    tools[name] = holdsSecret(config) ? join(tmp, name.toLowerCase()) : config.path;
    if (holdsSecret(config)) writeFileSync(tools[name], withoutSecrets(config));
  }
  // pnpm 10 knows only this name, about which npm warns each time it runs.
  if (project.setup?.includes('pnpm') || existsSync(join(repo, 'pnpm-lock.yaml'))) {
    tools.npm_config_store_dir = join(caches.downloads, 'pnpm');
  }
  if (configs.cargo && !holdsSecret(configs.cargo)) linkCargoSettings(configs.cargo.path, caches.downloads);
  // Playwright would look for its browsers in the moved cache, and could not download them again.
  const browsers = join(env.XDG_CACHE_HOME ?? join(userHome(env), '.cache'), 'ms-playwright');
  if (!env.PLAYWRIGHT_BROWSERS_PATH && existsSync(browsers)) tools.PLAYWRIGHT_BROWSERS_PATH = browsers;
  return tools;
}
