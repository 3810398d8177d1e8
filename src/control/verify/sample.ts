import {plural, shortId} from '../../core/text.js';
import {isStopped} from '../../runs/state.js';
import {serviceView} from '../../service/presence.js';
import {type Audited, isHigh, isResult, momentsOf, turnsOf} from './audited.js';
import type {OfAll, OfRun} from './rule.js';

export const SAMPLE = {least: 10, most: 20} as const;

const resultsOf = (runs: readonly Audited[]) => runs.map(({state}) => state).filter(isResult);

export const isFinished: OfRun = ({state}) => [
  !isResult(state) && !isStopped(state.state) && `It is still ${state.state.replace('_', ' ')}.`,
];

export const hasSampleSize: OfAll = runs => {
  const {length} = resultsOf(runs);
  return [(length < SAMPLE.least || length > SAMPLE.most) && `There ${length === 1 ? 'is' : 'are'} ${length}.`];
};

export const hasBothRisks: OfAll = runs => [
  resultsOf(runs).every(isHigh) && 'None is of low or medium risk.',
  !resultsOf(runs).some(isHigh) && 'None is of high risk.',
];

export const hasThreeTasks: OfAll = runs => {
  const {length} = resultsOf(runs);
  return [length < 3 && `Only ${plural(length, 'task')} came to a result.`];
};

const spansOf = (run: Audited) =>
  turnsOf(run).map(({start, end}) => ({run: run.id, worker: end.state.worker, from: (start ?? end).at, to: end.at}));

export const hasTwoWorkers: OfAll = runs => {
  const workers = new Set(runs.flatMap(spansOf).flatMap(({worker}) => worker ?? []));
  return [workers.size < 2 && `Their turns were taken by ${plural(workers.size, 'worker')}.`];
};

export const hasTwoAtOnce: OfAll = runs => {
  const turns = runs.flatMap(spansOf);
  const overlap = turns.some(a => turns.some(b => a.run !== b.run && a.from < b.to && b.from < a.to));
  return [!overlap && 'No turn of one run overlaps a turn of another.'];
};

export const hasOwnWorktree: OfRun = run => {
  const workspaces = momentsOf(run, 'workspace.ready').map(({event}) => event.workspace);
  return [
    workspaces.length === 0 && 'It never had a workspace.',
    workspaces.some(({inPlace}) => inPlace) && "It worked in the user's checkout.",
  ];
};

export const sharesNoWorktree: OfAll = runs => {
  const users = new Map<string, Set<string>>();
  for (const run of runs) {
    for (const {workspace} of momentsOf(run, 'workspace.ready').map(({event}) => event))
      users.set(workspace.dir, (users.get(workspace.dir) ?? new Set<string>()).add(shortId(run.id)));
  }
  return [...users].map(([dir, ids]) => ids.size > 1 && `${[...ids].join(' and ')} shared ${dir}.`);
};

export const hasAskedPerson: OfAll = runs => [
  !runs.some(({moments}) =>
    moments.some(({state: {wait}}) => wait?.kind === 'approval' || wait?.kind === 'question'),
  ) && 'No run asked for an approval or an answer.',
];

/** Of the whole home, since a run that has stalled is never among the finished ones. */
export const hasNothingStalled: OfAll = async (_runs, {home, queue}) => {
  const {state, problem} = serviceView(home);
  return [
    ...(await queue.abandoned()).map(id => `Run ${shortId(id)} is marked as held, and its holder has died.`),
    state === 'degraded' && `The service is degraded. ${problem?.message ?? ''}`,
  ];
};
