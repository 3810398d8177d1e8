import {existsSync, mkdirSync} from 'node:fs';
import {join} from 'node:path';
import type {Scope} from '../core/scope.js';
import {userHome} from './paths.js';
import {usesTool} from './tool-config.js';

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

/** Points tools at the caches. */
export function cacheEnv(scope: Scope, caches: Caches, tmp: string): Record<string, string> {
  const {env} = scope;
  const browsers = join(env.XDG_CACHE_HOME ?? join(userHome(env), '.cache'), 'ms-playwright');
  return {
    ...under(caches.downloads, DOWNLOADS),
    ...under(caches.builds, BUILDS),
    ...under(tmp, {TMPDIR: '.', DOCKER_CONFIG: 'docker', npm_config_logs_dir: 'npm-logs'}),
    // pnpm 10 knows only this name, about which npm warns each time it runs.
    ...(usesTool(scope, 'pnpm', 'pnpm-lock.yaml') && {npm_config_store_dir: join(caches.downloads, 'pnpm')}),
    // Playwright would look for its browsers in the moved cache, and could not download them again.
    ...(!env.PLAYWRIGHT_BROWSERS_PATH && existsSync(browsers) && {PLAYWRIGHT_BROWSERS_PATH: browsers}),
  };
}
