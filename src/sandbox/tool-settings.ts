import {lstatSync, mkdirSync, symlinkSync, writeFileSync} from 'node:fs';
import {basename, join} from 'node:path';
import {errorCode} from '../core/errors.js';
import {installed} from '../core/install.js';
import type {Scope} from '../core/scope.js';
import {holdsSecret, type ToolConfigs, usesTool, withoutSecrets} from './tool-config.js';

function linkCargoSettings(from: string, cargoHome: string): void {
  try {
    mkdirSync(cargoHome, {recursive: true});
    if (lstatSync(cargoHome).isDirectory()) symlinkSync(from, join(cargoHome, 'config.toml'));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/** Lets tools keep the user's settings, through copies without tokens of the files that they may not read. */
export function settingsEnv(
  scope: Scope,
  configs: ToolConfigs,
  cargoHome: string,
  tmp: string,
): Record<string, string> {
  const copies: Record<string, string> = {};
  for (const [n, config] of configs.user.filter(holdsSecret).entries()) {
    const copy = join(tmp, `settings-${n}-${basename(config.path)}`);
    writeFileSync(copy, withoutSecrets(config));
    copies[config.path] = copy;
  }
  const {npm, pip, cargo} = configs;
  if (cargo && !copies[cargo.path]) linkCargoSettings(cargo.path, cargoHome);
  const forYarn = Object.keys(copies).length > 0 && usesTool(scope, 'yarn', 'yarn.lock');
  return {
    NETRC: '/dev/null',
    npm_config_update_notifier: 'false',
    COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
    GIT_TERMINAL_PROMPT: '0',
    ...(npm && {NPM_CONFIG_USERCONFIG: copies[npm.path] ?? npm.path}),
    ...(pip && {PIP_CONFIG_FILE: copies[pip.path] ?? pip.path}),
    ...(forYarn && {
      NODE_OPTIONS: `--require ${JSON.stringify(installed('bin', 'yarn-settings.cjs'))}`,
      HARNESS_SETTINGS_COPIES: JSON.stringify(copies),
    }),
  };
}
