import {spawnSync} from 'node:child_process';
import {onTestFinished, type TestContext} from 'vitest';
import {openTmux} from '../../../scripts/tmux.mjs';
import {shellQuote} from '../../../src/core/text.js';
import {HARNESS} from '../../support/scenario.js';

export const TUI = [process.execPath, HARNESS, 'tui'].map(shellQuote).join(' ');
export const PROMPT = 'shell>';

export function needsTmux({skip}: TestContext) {
  if (spawnSync('tmux', ['-V']).error && process.env.CI !== 'true') skip('needs tmux');
}

type World = {env: NodeJS.ProcessEnv; repo: {dir: string}};

/** A person's shell in a real terminal, in the repository, with a command typed into it. */
export async function shellWith({env, repo}: World, command = TUI, {width = 80, height = 24} = {}) {
  const argv = ['env', `PS1=${PROMPT} `, 'bash', '--norc', '--noprofile'];
  const terminal = openTmux(argv, {width, height, cwd: repo.dir, env: {...env, SHELL: '/bin/sh'}});
  onTestFinished(terminal.close);
  const enter = (text: string) => {
    terminal.type(text);
    terminal.press('Enter');
  };
  await terminal.shows(PROMPT);
  enter(command);
  /** The main screen, with a cursor, wrapping, and a shell that echoes and runs commands. */
  const isRestored = async () => {
    await terminal.hides(/╭─/);
    enter('stty -a | grep -c -- -icanon; echo back$((1+1))');
    await terminal.shows(/^0\nback2/m);
    return terminal.ask('#{alternate_on} #{cursor_flag} #{wrap_flag}') === '0 1 1';
  };
  return {...terminal, enter, isRestored};
}

export function isAlive(pid: number): boolean {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], {encoding: 'utf8'}).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}
