import {overlay} from '../../src/core/overlay.js';
import {defaultPolicy} from '../../src/core/policy.js';
import {assessed, planned, wrote} from '../../src/demo/answers.js';
import {profileFor} from '../../src/engine/router/profile.js';
import {clearanceOf} from '../../src/engine/router/publication.js';
import {route} from '../../src/engine/router/route.js';
import {refusalOf} from '../../src/engine/take-actions.js';
import {fold} from '../../src/runs/fold/fold.js';
import {PLAIN_TASK} from '../../src/runs/fold/initial.js';
import type {RunState} from '../../src/runs/state.js';

export const TIGHT = overlay(defaultPolicy, {
  routing: {modes: {fast: {budget: {turns: 4}}, full: {budget: {turns: 9, tokens: 2000}}, goal: {budget: {turns: 14}}}},
});

const BASE = {branch: 'main', commit: 'c0', tree: 'base'};
const LOCAL = {why: '', commands: []};
const flags = {docsOnly: false, code: true, ui: false, large: false, structural: false, domain: false};
const change = (tree, more = {}) => ({
  tree,
  files: [],
  fileCount: 1,
  added: 1,
  removed: 0,
  risk: 'low',
  riskReasons: [],
  protectedPaths: [],
  ...flags,
  ...more,
});
const finding = (id, severity) => ({id, kind: 'content', rule: id, severity, path: 'a', line: 1, message: id});

/** Each tree has its own nature, as real ones do. */
export const TREES = {
  base: {change: change('base', {fileCount: 0, code: false}), findings: []},
  docs: {change: change('docs', {docsOnly: true, code: false}), findings: []},
  small: {change: change('small'), findings: []},
  other: {change: change('other'), findings: [finding('nit', 'low')]},
  large: {change: change('large', {large: true, domain: true, risk: 'medium'}), findings: []},
  auth: {change: change('auth', {risk: 'high'}), findings: []},
  steering: {change: change('steering', {protectedPaths: ['AGENTS.md']}), findings: []},
  cheat: {change: change('cheat'), findings: [finding('deleted-test', 'medium')]},
  leak: {change: change('leak'), findings: [finding('token', 'critical')]},
};

const check = status => ({name: 'test', command: 't', status, ms: 1, output: '', log: null});
const QUALITY = [
  ['works', 'passed'],
  ['works', 'passed'],
  ['works', 'flaky'],
  ['broken', 'failed'],
  ['broken', 'failed_on_base'],
  ['unavailable', 'cannot_run'],
];

/**
 * The real router and fold, in a world where `pick` decides every result: what agents write and say, what gates
 * find, when steps fail or the service dies, and what GitHub and people do. It keeps its own record of what was proved.
 */
export function simulation(task: object, pick: <T>(...choices: T[]) => T, policy = TIGHT) {
  let run: RunState;
  let files = 'base';
  let now = 0;
  const github = {
    setting: pick('ask', 'auto', 'never'),
    wasAsked: false,
    pushes: [] as string[],
    replies: [] as string[],
  };
  const proved = new Map<string, string>();
  const record = (...events) => {
    for (const event of events) run = fold(run, {seq: (run?.seq ?? 0) + 1, epoch: 1, at: now, event}) as RunState;
  };
  const edit = () => {
    files = pick(...Object.keys(TREES), 'small', 'other', files);
  };
  function verdict(gate, outcome, more = {}) {
    proved.set(`${gate}:${files}`, outcome);
    const facts = {
      summary: '',
      blockers: [],
      evidence: [],
      fingerprint: pick('a', 'b'),
      checks: [],
      findings: [],
      ms: 1,
    };
    record({type: 'gate.finished', verdict: {gate, tree: files, verdict: outcome, ...facts, ...more}});
  }
  function turn(role) {
    const choice = {runtime: 'scripted', model: null, effort: null, ...profileFor(run, role)};
    record(
      {type: 'turn.started', role, number: run.turnsStarted + 1, choice},
      {type: 'thread.started', role, id: role},
    );
    const isWriter = ['implementer', 'test-generator', 'ci-repair'].includes(role);
    if (isWriter) edit();
    record({type: 'turn.finished', role, usage: {input: pick(10, 400), cached: 0, output: 1}, ms: 5});
    if (pick(0, 0, 0, 0, 0, 0, 0, 1)) record({type: 'output.invalid', role, problem: 'prose', text: 'Hm.'});
    else if (isWriter)
      record({
        type: 'work.reported',
        role,
        result: wrote('', {
          status: pick('done', 'done', 'done', 'needs_input'),
          risk: pick('low', 'low', 'low', 'high'),
        }).json,
      });
    else if (role === 'planner') record({type: 'plan.made', result: planned('', ...pick([], ['step'])).json});
    else if (role === 'risk-classifier')
      record({type: 'risk.assessed', result: assessed(pick('low', 'medium', 'high')).json});
    else verdict(role, pick('works', 'works', 'works', 'broken', 'unavailable'));
  }
  function gate(name) {
    const {findings} = TREES[files];
    if (name === 'security')
      return verdict(name, findings.some(({severity}) => severity !== 'low') ? 'broken' : 'works', {findings});
    const [outcome, status] = pick(...QUALITY);
    verdict(name, outcome, {checks: [check(status)]});
    proved.set(`quality:${files}`, status);
  }
  const consent = () => (clearanceOf(run, github.setting as 'ask') as {consent?: string}).consent;
  const steps = {
    pin: () => record({type: 'run.pinned', policy, project: {}, unconfirmed: null}),
    prepare: () =>
      record({type: 'run.based', base: BASE, risk: 'low', riskReasons: []}, {type: 'workspace.ready', workspace: {}}),
    inspect: () => record({type: 'tree.inspected', ...TREES[files]}),
    turn: ({roles}) => [...roles].sort(() => pick(-1, 1)).forEach(turn),
    gates: ({gates}) => [...gates].sort(() => pick(-1, 1)).forEach(gate),
    commit: () =>
      record({
        type: 'run.completed',
        commit: `on ${files}`,
        ...(consent() ? {landing: null, publishes: true} : {landing: LOCAL}),
      }),
    push() {
      if (!consent()) return record({type: 'publication.ended', landing: LOCAL});
      const luck = pick('fine', 'fine', 'fine', 'fine', 'outage', 'overtaken');
      if (luck === 'outage') return record({type: 'run.deferred', pause: {kind: 'github', until: now}, next: ''});
      if (luck === 'overtaken') {
        edit();
        const history = {
          type: 'history.changed',
          base: BASE,
          head: 'theirs',
          tip: run.tip,
          merging: null,
          why: 'remote',
        };
        return record(history, {type: 'tree.moved'});
      }
      github.pushes.push(run.head);
      record({type: 'branch.pushed', push: {commit: run.head, tree: run.tree, consent: consent()}});
    },
    propose() {
      if (!run.pr) record({type: 'pr.opened', pr: {state: 'open', ci: 'none', review: 'none'}});
      for (const {id} of run.feedback.filter(({answer}) => answer !== null)) {
        github.replies.push(id);
        record({type: 'remark.answered', id});
      }
      record({type: 'publication.ended', landing: null});
    },
  };

  record({type: 'run.created', id: 'simulatedrun', task: {...PLAIN_TASK, goal: 'Goal', ...task}});
  return {
    run: () => run,
    files: () => files,
    proved,
    github,
    /** Drives the run until it ends or waits for a person. `before` sees each decision first. */
    work(before: (decision: ReturnType<typeof route>) => void) {
      while (['queued', 'retry_wait', 'running'].includes(run.state)) {
        if (run.state !== 'running') record({type: 'run.claimed', worker: 'w1'});
        const decision = route(run, {now, chance: 0.5});
        before(decision);
        record({type: 'router.decision', ...decision});
        const perform = steps[decision.step.type];
        const luck = perform ? pick(...Array(20).fill('fine'), 'fails', 'dies') : 'fine';
        if (luck === 'fails')
          record({
            type: 'step.failed',
            failure: {class: pick('transient', 'runtime_failure'), code: 'x', message: '', next: ''},
          });
        else if (luck === 'dies') record({type: 'run.released', why: 'killed'});
        else perform?.(decision.step);
      }
    },
    /** A person does something that applies, and may edit the workspace or go away for days afterwards. */
    meddle() {
      const action = pick(
        {type: 'approve'},
        {type: 'approve'},
        {type: 'approve'},
        {type: 'repair'},
        {type: 'retry'},
        {type: 'resume'},
        {type: 'reject', note: 'No'},
        {type: 'answer', text: 'Yes'},
        {type: 'revise', text: 'Again'},
        {type: 'ci-failed', log: 'Red'},
        {type: 'publish'},
        {type: 'publish'},
      );
      if (!refusalOf(run, action)) record({type: 'action.taken', id: `${run.seq}`, actor: 'person', action});
      github.wasAsked ||= action.type === 'publish';
      if (run.state === 'completed' && run.pr && pick(0, 1)) {
        record({type: 'remarks.received', remarks: [{id: `${run.seq}`, thread: null, text: 'Why?'}]});
      }
      if (pick(0, 0, 0, 0, 0, 0, 0, 1)) github.setting = pick('ask', 'auto', 'never');
      if (pick(0, 0, 0, 1)) edit();
      now += pick(0, 0, 0, 0, 3 * 86_400_000);
    },
  };
}
