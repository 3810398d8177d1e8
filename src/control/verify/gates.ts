import type {Stage} from '../../core/generated/types.js';
import {shortHash} from '../../core/text.js';
import {gatesOf, policyOf} from '../../engine/router/facts.js';
import {openReasons} from '../../engine/router/reasons.js';
import {stagesOf} from '../../engine/stages.js';
import {missingArtifacts} from '../../runs/artifacts.js';
import {isStopped, type RunState} from '../../runs/state.js';
import {isResult, momentsOf} from './audited.js';
import type {Faults, OfRun} from './rule.js';

const PASSING: readonly Stage['status'][] = ['passed', 'flaky', 'accepted'];

/** While a run waits for approval, a gate's doubts are what the person is being asked about. */
function gateFaults(state: RunState): Faults {
  const stages = stagesOf(state);
  const asked = state.wait?.reasons ?? [];
  const tree = shortHash(state.tree ?? '');
  if (!state.change) return [`Tree ${tree} was never inspected.`];
  return gatesOf(state).map(gate => {
    const status = stages.find(({name}) => name === (gate === 'reviewer' ? 'review' : gate))?.status ?? 'pending';
    const isAsked = asked.some(
      ({id, kind}) => id.startsWith(`${gate}:`) || (gate === 'security' && kind === 'finding'),
    );
    if (status === 'pending') return `The ${gate} gate has no verdict on tree ${tree}.`;
    return !PASSING.includes(status) && !isAsked && `The ${gate} gate is ${status} on tree ${tree}.`;
  });
}

/** Each commit is judged by what was known when it was made, so a later pass cannot cover an earlier gap. */
export const hasGates: OfRun = run => {
  const commits = momentsOf(run, 'run.completed').map(({state}) => state);
  const last = isResult(run.state) ? [run.state] : [];
  return [
    ...[...commits, ...last].flatMap(gateFaults),
    ...last.flatMap(state =>
      gatesOf(state)
        .flatMap(gate => missingArtifacts(run.dir, policyOf(state), gate))
        .map(name => `artifacts/${name} is missing.`),
    ),
  ];
};

export const hasApprovals: OfRun = run =>
  momentsOf(run, 'run.completed').flatMap(({state}) =>
    openReasons(state).map(({text}) => `It was committed with nobody's approval of this: ${text}`),
  );

export const hasStructuredError: OfRun = ({state: {state, error}}) => {
  if (!isStopped(state)) return [];
  if (!error?.code.trim() || !error.message.trim() || !error.next.trim())
    return ['Its error lacks a code, a cause or a next step.'];
  return [error.code === 'internal-error' && `It ended on an exception that nothing classified: ${error.message}`];
};
