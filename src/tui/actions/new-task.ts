import {basename, dirname} from 'node:path';
import {badInput} from '../../core/errors.js';
import type {Mode} from '../../core/generated/types.js';
import type {Field, Option} from '../dialogs/dialog.js';
import {openForm} from '../dialogs/form.js';
import type {Room} from '../state/room.js';
import {currentRun, select} from '../state/selection.js';
import {act} from './act.js';
import {ATTACH, attachmentsIn, required} from './messages.js';

const MODES: Record<Mode, string> = {
  auto: 'starts fast, and widens if the change calls for it',
  fast: 'implement, check and review',
  full: 'plan first, and use every gate',
  goal: 'for a long task, with the largest budget',
};

const options = (labels: Record<string, string>): Option[] =>
  Object.entries(labels).map(([value, label]) => ({value, label: `${value} · ${label}`}));

const extra = (name: string, label: string, placeholder: string): Field => ({
  name,
  label,
  type: 'line',
  placeholder,
  isExtra: true,
});

const flag = (name: string, label: string, no: string, yes: string): Field => ({
  name,
  label,
  type: 'choice',
  options: options({no, yes}),
  initial: 'no',
  isExtra: true,
});

function wholeNumber(text: string, name: string): number {
  if (/^[+-]?\d+$/.test(text)) return Number(text);
  throw badInput('not-a-number', `The ${name} is "${text}", which is not a whole number.`, 'Correct it.');
}

function repoField({state, host: {cwd}}: Room): Field {
  const known = state.board?.repos ?? [];
  const around = known.filter(repo => `${cwd}/`.startsWith(`${repo}/`)).sort((a, b) => b.length - a.length)[0];
  const initial = around ?? currentRun(state)?.repo ?? known[0] ?? cwd;
  const repos = [...new Set([initial, ...known])];
  const choices = repos.map(value => ({value, label: `${basename(value)} · ${dirname(value)}`}));
  return {name: 'repo', label: 'Repository', type: 'choice', options: choices, initial};
}

export function openNewTask(room: Room): void {
  openForm(room, {
    id: 'add',
    title: 'New task',
    verb: 'add',
    fields: [
      repoField(room),
      {name: 'mode', label: 'Mode', type: 'choice', options: options(MODES), initial: 'auto'},
      {name: 'goal', label: 'Goal', type: 'text', placeholder: 'what should be done; the first line is its title'},
      extra('priority', 'Priority', '0; higher runs first'),
      extra('base', 'Base', 'the base branch; or any local ref'),
      extra('model', 'Model', "the role's own"),
      flag('plan', 'Plan', 'start at once', 'wait for my approval of the plan'),
      flag('inPlace', 'In place', 'work in a worktree', 'work in the checkout itself'),
      ATTACH,
    ],
    async submit({repo = '', mode, goal, priority, base, model, plan, inPlace, attach}) {
      const task = {
        goal: required(goal, 'goal'),
        repo,
        path: room.host.env.PATH ?? '',
        mode: mode as Mode,
        ...(priority && {priority: wholeNumber(priority, 'priority')}),
        ...(base && {base}),
        ...(model && {model}),
        ...(plan === 'yes' && {plan: true}),
        ...(inPlace === 'yes' && {inPlace: true}),
        ...(attach && {attachments: attachmentsIn(attach, room.host)}),
      };
      const {runs} = await act(room, {type: 'add', task});
      select(room, runs[0]?.id);
    },
  });
}

export function openWorkers(room: Room): void {
  openForm(room, {
    id: 'workers',
    title: 'Workers',
    verb: 'set',
    fields: [
      {name: 'count', label: 'Count', type: 'line', placeholder: `now ${room.state.board?.service.workers ?? 0}`},
    ],
    async submit({count}) {
      await act(room, {type: 'workers', count: wholeNumber(required(count, 'count'), 'count')});
    },
  });
}
