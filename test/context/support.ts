import {writeManifest} from '../../src/context/manifest.js';
import {promptFor} from '../../src/context/prompt.js';
import type {Role, RunEvent, Task, Verdict} from '../../src/core/generated/types.js';
import {runDir} from '../../src/core/home.js';
import {overlay} from '../../src/core/overlay.js';
import {defaultPolicy} from '../../src/core/policy.js';
import {PLAIN_TASK} from '../../src/runs/fold/initial.js';
import {newRunId} from '../../src/runs/ids.js';
import {createRun, extendRun} from '../../src/runs/run-files.js';
import {type Files, makeWorld} from '../support/world.js';

const CHOICE = {runtime: 'codex', profile: 'terra', model: null, effort: null, reason: '', escalated: false} as const;
const NO_FLAGS = {docsOnly: false, code: true, ui: false, large: false, structural: false, domain: false};

/** A real repository, and runs whose journals the test writes. */
export function contextWorld(files: Files, context: object = {}) {
  const world = makeWorld();
  const repo = world.makeRepo(files);
  const reports: string[] = [];
  const policy = overlay(defaultPolicy, {context});
  const scope = world.scope(repo, {policy, report: (text: string) => reports.push(text)});
  const baseNow = () => ({
    branch: 'main',
    commit: repo.git('rev-parse', 'HEAD'),
    tree: repo.git('rev-parse', 'HEAD^{tree}'),
  });

  function start(goal: string, task: Partial<Task> = {}) {
    const id = newRunId(repo.dir, null);
    let stored = createRun(world.home, id, {...PLAIN_TASK, goal, repo: repo.dir, branch: 'agent/task', ...task});
    const record = (...events: RunEvent[]) => {
      stored = extendRun(runDir(world.home, id), stored, 1, events, false);
    };
    record({type: 'run.based', base: baseNow(), risk: 'low', riskReasons: []});

    /** The implementer takes a turn that leaves these files changed. */
    function changes(changed: Record<string, string>, summary = 'Done.', commit_message = 'Change it') {
      repo.write(changed);
      repo.git('add', '-A');
      const tree = repo.git('write-tree');
      repo.git('reset', '-q', '--hard');
      const role = 'implementer';
      const list = Object.keys(changed).map(
        path => ({path, status: path in files ? 'modified' : 'added', added: 1, removed: 0, binary: false}) as const,
      );
      const counts = {fileCount: list.length, added: list.length, removed: 0};
      const result = {status: 'done', summary, commit_message, risk: 'low', question: '', options: [], children: []};
      record(
        {type: 'turn.started', role, number: stored.state.turnsStarted + 1, choice: CHOICE},
        {type: 'thread.started', role, id: 'thread'},
        {type: 'turn.finished', role, usage: {input: 1, cached: 0, output: 1}, ms: 1},
        {type: 'work.reported', role, result} as RunEvent,
        {
          type: 'tree.inspected',
          findings: [],
          change: {tree, files: list, ...counts, ...NO_FLAGS, risk: 'low', riskReasons: [], protectedPaths: []},
        },
      );
    }
    const gate = (gate: Verdict['gate'], verdict: Verdict['verdict'], ...blockers: string[]) => {
      const rest = {summary: '', evidence: [], fingerprint: '', checks: [], findings: [], ms: 0};
      record({type: 'gate.finished', verdict: {gate, verdict, blockers, tree: stored.state.tree as string, ...rest}});
    };
    const repair = (loop: 'review' | 'ci', text = 'It is broken.') =>
      record({type: 'router.decision', rule: 'repair', step: {type: 'repair', loop, key: '', capped: true, text}});
    const reject = (note: string) =>
      record({type: 'action.taken', id: note, actor: 'ann', action: {type: 'reject', run: id, note}});

    async function ask(role: Role = 'implementer') {
      const {prompt, manifest} = await promptFor(scope, stored.state, role, stored.state.threads[role]);
      writeManifest(runDir(world.home, id), `${stored.state.turnsStarted + 1}-${role}.json`, manifest, scope.mask);
      const names = (...sources: string[]) =>
        manifest.entries
          .filter(entry => sources.includes(entry.source) && entry.status !== 'left-out')
          .map(({name}) => name);
      return {prompt, manifest, names};
    }
    return {id, record, changes, gate, repair, reject, ask, state: () => stored.state};
  }

  return {...world, repo, scope, reports, baseNow, start};
}
