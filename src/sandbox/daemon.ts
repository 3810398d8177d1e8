import {spawn} from 'node:child_process';

/** Starts the one kind of process that is meant to outlive its parent: the service. */
export function spawnDaemon([file, ...args]: readonly [string, ...string[]], cwd: string, env: NodeJS.ProcessEnv) {
  const child = spawn(file, args, {cwd, env, detached: true, stdio: 'ignore'});
  child.unref();
  return child;
}
