// Four verifiers side by side, through the built command, real Codex and Chromium. The model is scripted.
import {execFileSync} from 'node:child_process';
import {mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {execa} from 'execa';
import {installed} from '../src/core/install.ts';
import {agreeable, judged, wrote} from '../src/demo/answers.ts';
import {startScriptedModel, writeCodexHome} from '../src/demo/scripted-model.ts';
import {COUNTS, cart, DEV_SERVER, SERVER, TRIES_THE_BUTTON} from '../test/support/browser.ts';

const MODEL_MS = 2000;
const READERS = ['architecture', 'semantic', 'reviewer'];
const ALL = ['frontend-qa', ...READERS];

/** Visible, large and in an API, which calls for all four. */
const CHANGE = {
  'index.html': cart(COUNTS),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map(n => [`api/part${n}.js`, `export const part = ${n};\n`])),
};

/** A verifier's two seconds are spread over its requests. */
async function answer(call) {
  if (call.role === 'implementer') return call.step === 0 ? {files: CHANGE} : wrote();
  if (!ALL.includes(call.role)) return agreeable(call.role);
  const steps = [...(call.role === 'frontend-qa' ? TRIES_THE_BUTTON : []), judged()];
  await sleep(MODEL_MS / steps.length);
  const step = steps[call.step];
  return typeof step === 'function' ? step(call) : step;
}

/** From the decision to verify until the next decision, in a full-mode run that has only these verifiers. */
async function stepTime(root, modelUrl, verifiers) {
  const [repo, home] = [join(root, 'shop'), join(root, 'state')];
  const roles = ['planner', 'risk-classifier', 'test-generator', ...verifiers];
  const files = {
    'user/.gitconfig': '[user]\nname = Bench\nemail = bench@example.com\n',
    'state/policies/routing.yaml': JSON.stringify({modes: {full: {roles}}}),
    'shop/.agent/project.yaml': JSON.stringify({dev_server: DEV_SERVER, checks: {test: 'node --check server.mjs'}}),
    'shop/server.mjs': SERVER,
    'shop/index.html': '<h1>Cart</h1>\n',
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), {recursive: true});
    writeFileSync(join(root, name), text);
  }
  const CODEX_HOME = writeCodexHome(join(root, 'user/.codex'), modelUrl);
  const env = {
    PATH: process.env.PATH,
    HOME: join(root, 'user'),
    HARNESS_HOME: home,
    CODEX_HOME,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  execFileSync('sh', ['-c', 'git init -q -b main && git add -A && git commit -qm Start'], {cwd: repo, env});
  const harness = (...args) =>
    execa(process.execPath, [installed('bin', 'harness.js'), ...args], {cwd: repo, env, extendEnv: false});
  await harness('init');
  await harness('run', 'Add a button', '--mode', 'full');

  const trace = join(home, 'runs', readdirSync(join(home, 'runs'))[0], 'workflow_trace.jsonl');
  const events = readFileSync(trace, 'utf8')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));
  const start = events.findIndex(({rule}) => rule === 'verifiers-needed');
  const end = events.findIndex(({rule}, index) => rule && index > start);
  const passed = events.slice(start, end).flatMap(({verdict}) => (verdict?.verdict === 'works' ? verdict.gate : []));
  if (passed.length !== verifiers.length) throw new Error(`Of ${verifiers}, the step passed only: ${passed}.`);
  return events[end].at - events[start].at;
}

export async function run({rounds = 3} = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'harness-bench-')));
  const model = await startScriptedModel(answer);
  const casts = {four: ALL, readers: READERS, frontend: ['frontend-qa'], reviewer: ['reviewer']};
  const ms = {four: 0, readers: 0, frontend: 0, reviewer: 0};
  try {
    for (let round = 0; round < rounds; round++) {
      for (const [name, verifiers] of Object.entries(casts)) {
        ms[name] += (await stepTime(join(root, `${name}${round}`), model.url, verifiers)) / rounds;
      }
    }
  } finally {
    await model.close();
    rmSync(root, {recursive: true, force: true});
  }
  const row = (name, value, baselineName, baseline, target) => ({
    name,
    value,
    baseline,
    unit: 'ms',
    baselineName,
    target,
  });
  return [
    row('verifiers: all four', ms.four, 'the slowest alone (frontend-qa)', ms.frontend, 1.3),
    row('verifiers: the three with no browser', ms.readers, 'the reviewer alone', ms.reviewer, 1.3),
    // This adds the start of Chromium and the dev server and the work in them, which the reviewer does not have.
    row('verifiers: all four, against the quickest', ms.four, 'the reviewer alone', ms.reviewer, 1.3),
  ];
}
