import type {Choice, Role} from '../../core/generated/types.js';
import {isWriter, type RunState} from '../../runs/state.js';
import {riskOf} from './facts.js';

type Picked = Pick<Choice, 'profile' | 'reason' | 'escalated'>;
type Row = readonly [
  profile: Choice['profile'],
  reason: string,
  applies: (run: RunState, role: Role) => unknown,
  escalated?: true,
];

const isRepairing = (run: RunState, role: Role): boolean =>
  run.notes.some(note => note.kind === 'repair' && note.role === role);
const repairsSoFar = (run: RunState): number =>
  Object.values(run.loops).reduce((sum, loop) => sum + loop.spent.turns, 0);
const isNarrow = (run: RunState): boolean =>
  run.notes.every(note => note.loop === 'quality') && (run.change?.fileCount ?? 0) <= 2;

/** The first row that applies picks the profile. There is one step of escalation, to Sol, and no other. */
const PROFILES: readonly Row[] = [
  ['luna', 'restating an answer', (run, role) => run.invalid[role]],
  ['luna', 'classification', (_run, role) => role === 'risk-classifier'],
  ['sol', 'a second repair', (run, role) => isRepairing(run, role) && repairsSoFar(run) >= 2, true],
  ['sol', 'an earlier attempt failed', (run, role) => isWriter(role) && run.hasFailedTurn, true],
  ['sol', 'a deep check', (_run, role) => role === 'architecture' || role === 'semantic'],
  [
    'sol',
    'high-risk or large work',
    (run, role) => ['implementer', 'reviewer'].includes(role) && (riskOf(run).risk === 'high' || run.change?.large),
  ],
  ['sol', 'a review of medium risk', (run, role) => role === 'reviewer' && riskOf(run).risk === 'medium'],
  ['luna', 'a first narrow repair', (run, role) => isRepairing(run, role) && isNarrow(run)],
];

export function profileFor(run: RunState, role: Role): Picked {
  const [profile, reason, , escalated] = PROFILES.find(([, , applies]) => applies(run, role)) ?? [
    'terra',
    'ordinary work',
  ];
  return {profile, reason, escalated: escalated ?? false};
}
