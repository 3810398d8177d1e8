// What bench/tui.mjs measures on: a repository with a history and worktrees, and a home with 10,000 runs.
import {execFileSync} from 'node:child_process';
import {appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join, resolve} from 'node:path';

export const HARNESS = [process.execPath, resolve('bin/harness.js')];

function history(commits) {
  const data = text => `data ${text.length}\n${text}\n`;
  return Array.from({length: commits}, (_, at) => {
    const lines = Array.from({length: 30}, (_, line) => `export const value${line} = ${at * line};\n`).join('');
    const head = `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_700_000_000 + at} +0000\n`;
    return `${head}${data(`Change number ${at}`)}M 644 inline src/part${at % 20}.js\n${data(lines)}`;
  }).join('');
}

export function makeWorld() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'harness-bench-')));
  const [cwd, user, home] = ['shop', 'user', 'state'].map(name => join(root, name));
  const env = {PATH: process.env.PATH, HOME: user, HARNESS_HOME: home, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1'};
  const run = ([file, ...args], input) =>
    execFileSync(file, args, {cwd, env, input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28});
  const harness = (args, input) => run([...HARNESS, ...args], input);
  for (const dir of [cwd, join(user, '.config/lazygit')]) mkdirSync(dir, {recursive: true});
  writeFileSync(
    join(user, '.config/lazygit/config.yml'),
    'disableStartupPopups: true\nupdate: {method: never}\ngit: {autoFetch: false}\n',
  );
  run(['git', 'init', '-q', '-b', 'main']);
  run(['git', 'fast-import', '--quiet'], history(400));
  run(['git', 'reset', '-q', '--hard']);
  for (let at = 0; at < 20; at++) run(['git', 'worktree', 'add', '-q', '-b', `topic${at}`, join(root, `topic${at}`)]);

  harness(['init']);
  // Paused, the service never starts an agent.
  harness(['pause']);
  const runs = Array.from({length: 10}, (_, batch) => {
    const tasks = Array.from({length: 1000}, (_, at) => ({goal: `Task ${batch * 1000 + at}: tidy a part of the shop`}));
    return JSON.parse(harness(['batch', '-', '--json'], JSON.stringify({tasks}))).runs;
  }).flat();

  let written = 0;
  /** Adds events to a run as the service does: to its transcript, with a signal. */
  function emit(id, count) {
    const line = () =>
      JSON.stringify({
        v: 1,
        at: Date.now(),
        level: 'info',
        source: 'implementer',
        text: `edit src/part${written % 20}.js, step ${written++}`,
      });
    appendFileSync(join(home, 'runs', id, 'transcript.jsonl'), `${Array.from({length: count}, line).join('\n')}\n`);
    writeFileSync(join(home, 'view.signal'), '');
  }

  function stream(ids, perSecond) {
    const start = performance.now();
    let sent = 0;
    const timer = setInterval(() => {
      const due = Math.ceil(((performance.now() - start) / 1000) * perSecond) - sent;
      for (const id of ids) emit(id, due);
      sent += due;
    }, 10);
    return () => clearInterval(timer);
  }

  function remove() {
    harness(['service', 'stop']);
    rmSync(root, {recursive: true, force: true});
  }
  return {cwd, env, home, harness, runs, emit, stream, remove};
}
