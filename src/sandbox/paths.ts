import {realpathSync} from 'node:fs';
import {homedir} from 'node:os';
import {join, resolve} from 'node:path';

export const isWithin = (path: string, dir: string): boolean => `${path}/`.startsWith(join(dir, '/'));

export const userHome = (env: NodeJS.ProcessEnv): string => env.HOME ?? homedir();

/** Replaces `$NAME` and `${NAME}`. A name that is not set stays as it was written. */
export const expandVariables = (text: string, env: NodeJS.ProcessEnv): string =>
  text.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare, braced) => env[bare ?? braced] ?? whole);

/** A path of a policy or project file, which may start with `~` or a variable. None when that variable is not set. */
export function expandPath(written: string, env: NodeJS.ProcessEnv, from = userHome(env)): string[] {
  const variable = /^\$\{?(\w+)/.exec(written)?.[1];
  if (variable && !env[variable]) return [];
  return [resolve(from, expandVariables(written, env).replace(/^~(?=\/|$)/, userHome(env)))];
}

/** The sandbox compares real paths. None for a path that is missing or that the user cannot reach either. */
export function realPath(path: string): string[] {
  try {
    return [realpathSync.native(path)];
  } catch {
    return [];
  }
}
