import {spawnSync} from 'node:child_process';
import {onTestFinished, type TestContext, vi} from 'vitest';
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
  const tty = terminal.ask('#{pane_tty}').replace('/dev/', '');
  let pids: number[] | undefined;
  const close = async () => {
    pids ??= spawnSync('ps', ['-o', 'pid=', '-t', tty], {encoding: 'utf8'}).stdout.match(/\d+/g)?.map(Number) ?? [];
    terminal.close();
    // Not `until`: vitest's polling is over by the time that a test is cleaned up.
    await vi.waitUntil(() => !pids?.some(isAlive), {timeout: 90_000});
  };
  onTestFinished(close);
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
  return {...terminal, close, enter, isRestored};
}

export function isAlive(pid: number): boolean {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], {encoding: 'utf8'}).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}
