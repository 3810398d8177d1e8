import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Scope} from '../core/scope.js';
import {expandPath} from './paths.js';

/** A settings file of one of the user's own tools. Such a file names registries, and may hold their tokens too. */
export type ToolConfig = {readonly path: string; readonly text: string};

const NPMRC = ['$NPM_CONFIG_USERCONFIG', '$npm_config_userconfig', '~/.npmrc'];
const CARGO = ['$CARGO_HOME/config.toml', '~/.cargo/config.toml'];
const PIP = ['$PIP_CONFIG_FILE', '~/.pip/pip.conf', '/etc/pip.conf'];
const UNDER_CONFIG = ['pip/pip.conf', 'uv/uv.toml', 'go/env', 'pnpm/rc'].flatMap(file =>
  ['$XDG_CONFIG_HOME', '~/.config', '~/Library/Application Support'].map(dir => `${dir}/${file}`),
);
const BESIDE_CODE = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  'bunfig.toml',
  '.bunfig.toml',
  '.cargo/config.toml',
  'uv.toml',
];
const GIT = ['~/.gitconfig', '~/.config/git/config', '$XDG_CONFIG_HOME/git/config'];

const LOGIN_IN_URL = /(?<=:\/\/)(?!git@)[^\s/@$]+@/g;
// A value that only names a variable is no secret.
const SECRET_SETTING = /(_auth|token|password|authident|extraheader)["']?\s*[=: ]\s*["']?[^\s"'$=]/i;

export const withoutLogin = (text: string): string => text.replace(LOGIN_IN_URL, '');

const settingsOf = (text: string): string[] => text.split(/\r?\n/).filter(line => !/^\s*[#;]/.test(line));

export const holdsSecret = ({text}: ToolConfig): boolean =>
  settingsOf(text).some(line => SECRET_SETTING.test(line) || withoutLogin(line) !== line);

export const withoutSecrets = ({text}: ToolConfig): string =>
  settingsOf(withoutLogin(text))
    .filter(line => !SECRET_SETTING.test(line))
    .join('\n');

function read(written: readonly string[], env: NodeJS.ProcessEnv, from?: string): ToolConfig[] {
  return [...new Set(written.flatMap(path => expandPath(path, env, from)))].flatMap(path => {
    try {
      return [{path, text: readFileSync(path, 'utf8')}];
    } catch {
      return [];
    }
  });
}

/** `project` is read from the user's checkout, never from a tree that an agent wrote. */
export function readToolConfigs(env: NodeJS.ProcessEnv, repo: string) {
  const user = read([...NPMRC, ...CARGO, ...PIP, ...UNDER_CONFIG, ...BESIDE_CODE], env);
  const among = (paths: string[]): ToolConfig[] =>
    paths.flatMap(path => expandPath(path, env)).flatMap(path => user.filter(config => config.path === path));
  return {
    user,
    project: read(BESIDE_CODE, env, repo),
    git: read(GIT, env),
    npm: among(NPMRC)[0],
    cargo: among(CARGO)[0],
    pip: user.findLast(config => config.path.endsWith('pip.conf') && holdsSecret(config)),
  };
}

export type ToolConfigs = ReturnType<typeof readToolConfigs>;

/** The hosts of the addresses in some settings, but for those of proxies. */
export const hostsIn = (text: string): string[] =>
  settingsOf(withoutLogin(text))
    .filter(line => !/^\s*["']?(https?[-_]?)?proxy|^\s*init[-.]/i.test(line))
    .flatMap(line => [...line.matchAll(/https?:\/\/(?:[^\s/@]*@)?([a-z\d.-]+)/gi)])
    .map(match => (match[1] as string).toLowerCase());

export const usesTool = ({project, repo}: Scope, tool: string, lockFile: string): boolean =>
  project.setup?.includes(tool) || existsSync(join(repo, lockFile));
