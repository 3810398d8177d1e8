import fc from 'fast-check';
import {expect, test} from 'vitest';
import validateEvent from '../../src/core/generated/validate-RunEvent.js';
import {route} from '../../src/engine/router/route.js';
import {simulation, TIGHT, TREES} from './simulation.js';

const tasks = fc.record({mode: fc.constantFrom('auto', 'fast', 'full', 'goal'), plan: fc.boolean()});

function forEachHistory(visit) {
  const history = fc.property(tasks, fc.infiniteStream(fc.noBias(fc.nat())), (task, numbers) => {
    const world = simulation(task, (...choices) => choices[numbers.next().value % choices.length]);
    for (let round = 0; round < 12; round++) {
      let steps = 0;
      world.work(decision => {
        if (++steps > 400) throw new Error(`It spins on ${decision.rule}`);
        visit(world, decision);
      });
      world.meddle();
    }
  });
  fc.assert(history, {seed: 20_270_102, numRuns: 400});
}

const modeOf = run => (run.task.mode === 'auto' ? (run.widened ? 'full' : 'fast') : run.task.mode);

test('no order of results reaches a commit or a push without a verdict from every required gate for that exact tree', () => {
  const committed = new Set();
  forEachHistory((world, {step}) => {
    if (!['commit', 'push', 'propose'].includes(step.type)) return;
    const [run, tree] = [world.run(), world.files()];
    const isDeep = modeOf(run) !== 'fast' && tree === 'large';
    const verifiers = [
      ...(tree === 'docs' && run.raisedRisk.risk !== 'high' ? [] : ['reviewer']),
      ...(isDeep ? ['architecture', 'semantic'] : []),
    ];
    const approved = run.approvals
      .filter(grant => grant.tree === tree)
      .flatMap(grant => grant.reasons.map(({kind}) => kind));
    const proof = gate => world.proved.get(`${gate}:${tree}`);
    const acceptable = (what, kind) => (approved.includes(kind) ? [what] : []);

    expect(run.tree).toBe(tree);
    expect(['base', 'leak']).not.toContain(tree);
    expect([
      'passed',
      'flaky',
      ...acceptable('failed_on_base', 'base-red'),
      ...acceptable('cannot_run', 'unavailable'),
    ]).toContain(proof('quality'));
    expect(['works', ...acceptable('broken', 'finding')]).toContain(proof('security'));
    for (const gate of verifiers) expect(['works', ...acceptable('unavailable', 'unavailable')]).toContain(proof(gate));
    if (tree === 'auth' || run.raisedRisk.risk === 'high') expect(approved).toContain('risk');
    if (tree === 'steering') expect(approved).toContain('protected');
    committed.add(tree);
  });
  expect([...committed].sort()).toEqual(
    Object.keys(TREES)
      .filter(tree => tree !== 'base' && tree !== 'leak')
      .sort(),
  );
});

test('only the gated commit is pushed, with consent and never at high risk, and a remark gets one reply', () => {
  const seen = new Set();
  const intents = new WeakMap();
  forEachHistory((world, {step}) => {
    const {setting, wasAsked, pushes, replies} = world.github;
    const run = world.run();
    const intent = intents.get(world);
    intents.delete(world);
    if (intent && pushes.length > intent.count) {
      expect(pushes.at(-1)).toBe(`on ${intent.files}`);
      expect(intent).toMatchObject({isHigh: false, hasConsent: true});
      seen.add(`${intent.setting} ${intent.count > 0 ? 'again' : 'first'}`);
    }
    if (step.type === 'push') {
      intents.set(world, {
        setting,
        count: pushes.length,
        files: world.files(),
        isHigh: world.files() === 'auth' || run.raisedRisk.risk === 'high',
        hasConsent: setting === 'auto' || (setting === 'ask' && (wasAsked || pushes.length > 0)),
      });
    }
    if (step.type !== 'propose') return;
    expect(pushes.at(-1)).toBe(`on ${world.files()}`);
    expect(new Set(replies).size).toBe(replies.length);
    if (replies.length > 0) seen.add('reply');
  });
  expect([...seen].sort()).toEqual(['ask again', 'ask first', 'auto again', 'auto first', 'reply']);
});

test('every run ends or waits within its budget, and a spent budget stops nothing but a model turn', () => {
  const seen = {stoppedByBudget: 0, committedOverBudget: 0};
  forEachHistory((world, {rule, step}) => {
    const run = world.run();
    const {turns, tokens} = TIGHT.routing.modes[modeOf(run)].budget;
    const granted = run.approvals.flatMap(grant => grant.reasons).filter(({kind}) => kind === 'budget');
    const limit = (part, start) => granted.reduce((sum, reason) => sum + reason.extends[part], start);
    const turnsLeft = limit('turns', turns) - run.spent.turns;
    if (step.type === 'turn' && (step.roles.length > turnsLeft || run.spent.tokens >= limit('tokens', tokens)))
      throw new Error('Over budget');
    if (rule === 'budget-spent') seen.stoppedByBudget++;
    if (step.type === 'commit' && turnsLeft === 0) seen.committedOverBudget++;
  });
  expect(seen.stoppedByBudget).toBeGreaterThan(0);
  expect(seen.committedOverBudget).toBeGreaterThan(0);
});

test('a decision fits its schema, and depends on nothing but the facts', () => {
  const checked = new Set();
  forEachHistory((world, decision) => {
    if (!validateEvent({type: 'router.decision', ...decision})) throw new Error(JSON.stringify(decision));
    if (checked.has(decision.rule) || decision.rule.startsWith('grant') || decision.rule === 'failure-retry') return;
    checked.add(decision.rule);
    const frozen = JSON.parse(JSON.stringify(world.run()), (_key, value) => Object.freeze(value));
    expect(route(frozen, {now: 0, chance: 0.5})).toEqual(decision);
  });
  expect(checked.size).toBeGreaterThan(18);
});
