import type {Action, RunView} from '../../core/generated/types.js';
import {whyNot} from '../../runs/availability.js';
import {actOnEach} from '../actions/act.js';
import {
  confirmAbort,
  confirmApprove,
  confirmDismiss,
  confirmPublish,
  confirmRepair,
  confirmSync,
} from '../actions/confirm.js';
import {openMessage, openReject} from '../actions/messages.js';
import {chooseTakeOver, takeOver} from '../actions/take-over.js';
import type {Room} from '../state/room.js';
import {clamp, targets} from '../state/selection.js';
import type {State} from '../state/state.js';
import {always, type Behaviour, type Group, NO_RUN, withRun} from './binding.js';

/** For the marked runs that it applies to, else for the current run. */
function forEach(type: Action['type'], run: (room: Room, runs: readonly RunView[]) => unknown): Behaviour {
  const fitting = (state: State): RunView[] => targets(state).filter(each => !whyNot(type, each));
  return {
    whyNot: state => {
      const [first] = targets(state);
      if (!first) return NO_RUN;
      return fitting(state).length > 0 ? undefined : whyNot(type, first);
    },
    run: room => run(room, fitting(room.state)),
  };
}

const forOne = (type: Action['type'], run: (room: Room, run: RunView) => unknown): Behaviour =>
  withRun(run, each => whyNot(type, each));

const goOn = (type: 'retry' | 'resume'): Behaviour =>
  forEach(type, (room, runs) =>
    actOnEach(room, runs, run => ({type, run: run.id, sshAuthSock: room.host.env.SSH_AUTH_SOCK})),
  );

const tell = (type: 'answer' | 'steer' | 'revise'): Behaviour =>
  forOne(type, (room, run) => openMessage(room, type, run));

const shift = (by: number): Behaviour =>
  forEach('priority', (room, runs) =>
    actOnEach(room, runs, run => ({type: 'priority', run: run.id, priority: clamp(run.priority + by, -100, 100)})),
  );

/** The footer has room only for what is likely to be wanted. */
const when = (isLikely: (run: RunView, state: State) => boolean) => (state: State) =>
  targets(state).some(run => isLikely(run, state));

export const RUN_KEYS: Group = {
  title: 'Act on a run',
  bindings: [
    {
      keys: ['a'],
      label: 'approve',
      says: 'Approve the tree that is shown; y confirms',
      footer: always,
      ...forEach('approve', confirmApprove),
    },
    {keys: ['a'], label: 'answer', says: "Answer the agent's question", footer: always, ...tell('answer')},
    {
      keys: ['b'],
      label: 'reject',
      says: 'Reject: send it back with a note, or stop it',
      footer: always,
      ...forOne('reject', openReject),
    },
    {
      keys: ['f'],
      label: 'repair',
      says: 'Have the agent fix what approval would accept',
      footer: always,
      ...forEach('repair', confirmRepair),
    },
    {
      keys: ['r'],
      label: 'retry',
      says: 'Retry: read the settings again, and go on',
      footer: when(run => run.error !== null),
      ...goOn('retry'),
    },
    {
      keys: ['C'],
      label: 'resume',
      says: 'Resume: continue with the workspace as it is',
      footer: when(run => run.wait?.kind === 'held'),
      ...goOn('resume'),
    },
    {
      keys: ['s'],
      label: 'steer',
      says: 'Steer: tell the agent something as it works',
      footer: when(run => run.state === 'running'),
      ...tell('steer'),
    },
    {
      keys: ['v'],
      label: 'revise',
      says: 'Revise: ask for more, on the same thread and branch',
      footer: when(run => run.state === 'completed'),
      ...tell('revise'),
    },
    {
      keys: ['u'],
      label: 'sync',
      says: 'Sync: bring it up to its base, and gate it again',
      footer: when(({id}, {overlap}) => overlap.bases.some(({run}) => run === id)),
      ...forEach('sync', confirmSync),
    },
    {
      keys: ['P'],
      label: 'publish',
      says: 'Push its branch and open a pull request; y confirms',
      footer: when(run => run.pr === null),
      ...forEach('publish', confirmPublish),
    },
    {
      keys: ['x'],
      label: 'abort',
      says: 'Abort; y confirms. Its work is kept',
      footer: always,
      ...forEach('abort', confirmAbort),
    },
    {
      keys: ['X'],
      label: 'dismiss',
      says: 'Take a finished run off the board; y confirms',
      footer: when(run => run.bucket === 'stopped'),
      ...forEach('dismiss', confirmDismiss),
    },
    {keys: ['+', '='], label: 'raise priority', says: 'Raise its priority', ...shift(1)},
    {keys: ['-'], label: 'lower priority', says: 'Lower its priority', ...shift(-1)},
    {
      keys: ['t'],
      label: 'take over',
      says: "Take over in a shell, the editor or the agent's thread",
      ...forOne('hold', chooseTakeOver),
    },
    {
      keys: ['e'],
      label: 'edit',
      says: 'Take over in the editor',
      ...forOne('hold', (room, run) => takeOver(room, run, 'editor')),
    },
  ],
};
