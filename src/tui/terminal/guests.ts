import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtemp, rm, writeFile} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import type {Handoff} from '../../control/types.js';
import {HarnessError, messageOf} from '../../core/errors.js';
import {LIMITS} from '../../core/limits.js';
import {readText} from '../../core/read-text.js';
import {oneLine} from '../../core/text.js';

// These are the person's own programs, on their terminal and with their environment: sandbox/spawn.ts gives neither.

/** Runs a program on the terminal, and gives its exit status. */
export async function runGuest({argv, cwd}: Handoff, env: NodeJS.ProcessEnv): Promise<number> {
  const [file = '', ...args] = argv;
  try {
    const [code] = await once(spawn(file, args, {cwd, env, stdio: 'inherit'}), 'exit');
    return code ?? 128;
  } catch (cause) {
    const message = `Cannot start ${oneLine(file)}: ${messageOf(cause)}`;
    throw new HarnessError({code: 'spawn-failed', message, next: 'Check $SHELL, $EDITOR and PATH.', cause});
  }
}

/** Keeps what a failed program printed on the screen until it has been read. */
export async function waitForEnter(env: NodeJS.ProcessEnv): Promise<void> {
  await runGuest({argv: ['/bin/sh', '-c', 'printf "\\nPress Enter to return. "; read -r line'], cwd: '/'}, env);
}

export async function editText(text: string, env: NodeJS.ProcessEnv): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), 'harness-'));
  const file = join(dir, 'message.md');
  try {
    await writeFile(file, text);
    // As in git, the variable is a piece of shell, so `code --wait` works.
    const editor = env.VISUAL || env.EDITOR || 'vi';
    const code = await runGuest({argv: ['/bin/sh', '-c', `${editor} "$1"`, 'sh', file], cwd: dir}, env);
    if (code === 0) return (await readText(file, LIMITS.configBytes)).trimEnd();
    const message = `${editor} ended with status ${code}, so the text is as it was.`;
    throw new HarnessError({code: 'editor-failed', message, next: 'Check $VISUAL and $EDITOR.'});
  } finally {
    await rm(dir, {recursive: true, force: true});
  }
}

/** Whether a browser or a viewer took the address. Of files, only the kinds that are evidence are opened. */
export async function openUrl(url: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  if (env.SSH_CONNECTION || !/^(https?:\/\/|file:\/\/.*\.(png|jsonl|log)$)/.test(url)) return false;
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  const child = spawn(opener, [url], {env, stdio: 'ignore', detached: true});
  child.unref();
  // An opener that has not failed within a moment has become the browser.
  const [code] = await Promise.race([once(child, 'exit').catch(() => [1]), sleep(1000, [0])]);
  return code === 0;
}

/** Stops the whole job, as the terminal would outside raw mode, and returns after `fg`. */
export async function suspend(): Promise<void> {
  process.kill(0, 'SIGTSTP');
  await sleep(50);
}
