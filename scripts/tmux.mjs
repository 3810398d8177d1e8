// A real terminal for tests, benchmarks and pictures: a tmux server of its own, with one pane.
import {execFileSync} from 'node:child_process';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';

export function openTmux(argv, {width = 80, height = 24, cwd, env}) {
  // A socket's path must be short, and macOS's own temporary folder is not.
  const dir = mkdtempSync('/tmp/harness-tmux-');
  const socket = join(dir, 'socket');
  writeFileSync(join(dir, 'conf'), 'set -g status off\nset -g escape-time 0\nset -g set-clipboard on\n');
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', socket, ...args], {env, encoding: 'utf8', stdio: 'pipe'});
  tmux('-f', join(dir, 'conf'), 'new-session', '-d', '-x', `${width}`, '-y', `${height}`, '-c', cwd, '--', ...argv);

  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  async function shows(text, {ms = 90_000, is = true} = {}) {
    const has = shown => (typeof text === 'string' ? shown.includes(text) : text.test(shown));
    for (const deadline = Date.now() + ms; ; await sleep(50)) {
      const shown = screen();
      if (has(shown) === is) return shown;
      if (Date.now() > deadline)
        throw new Error(`The screen ${is ? 'never showed' : 'still shows'} ${text}:\n${shown}`);
    }
  }
  let isOpen = true;
  return {
    socket,
    tmux,
    screen,
    shows,
    hides: text => shows(text, {is: false}),
    /** By tmux's names: `a`, `Enter`, `C-z`. */
    press: (...keys) => tmux('send-keys', ...keys),
    type: text => tmux('send-keys', '-l', text),
    resize: (columns, rows) => tmux('resize-window', '-x', `${columns}`, '-y', `${rows}`),
    /** A tmux format, such as `#{pane_title}`. */
    ask: format => tmux('display-message', '-p', format).trim(),
    /** Closes the terminal under whatever runs in it, as a dropped connection does. */
    close() {
      if (!isOpen) return;
      isOpen = false;
      try {
        tmux('kill-server');
      } catch {
        // It ended with its program.
      }
      rmSync(dir, {recursive: true, force: true});
    },
  };
}
