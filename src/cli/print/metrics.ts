import {basename} from 'node:path';
import type {Metrics} from '../../core/generated/types.js';
import {compact, head, plural, shortId} from '../../core/text.js';
import {formatSpan} from '../../core/time.js';
import {indent, paint} from './style.js';
import {type Cell, table} from './table.js';

type Rows = readonly (readonly Cell[])[];

const WINDOWS = {five_hours: 'last 5 hours', day: 'last 24 hours'};

function section(title: string, rows: Rows, count = rows.length): string {
  const more = count > rows.length ? `\n  … and ${count - rows.length} more: use --limit.` : '';
  return `${paint('bold', title)}\n${indent(table(rows) || 'none', 2)}${more}`;
}

export function metricsText({at, service, runs, workers, queue, leases, budgets, exceptions}: Metrics): string {
  const age = (since: number | null): string => (since === null ? '' : formatSpan(Math.max(0, at - since)));
  return [
    section(
      `Runs (${compact(runs.tokens)} tokens)`,
      Object.entries(runs.counts).map(([bucket, count]) => [bucket, String(count)]),
    ),
    section(
      `Workers (the service is ${service.state})`,
      workers.map(({id, run, role, model, since}) => [
        id,
        run ? shortId(run) : 'idle',
        role ?? '',
        model ?? '',
        age(since),
      ]),
    ),
    section(
      'Queue',
      queue.next.map(({run, note, priority, since, repo, title}) => [
        shortId(run),
        note,
        `priority ${priority}`,
        age(since),
        `${basename(repo)}: ${title}`,
      ]),
      queue.depth,
    ),
    ...(queue.pauses.length > 0
      ? [
          section(
            'Pauses',
            queue.pauses.map(({kind, message}) => [kind, message]),
          ),
        ]
      : []),
    section(
      'Leases',
      leases.map(({run, worker, epoch, since}) => [shortId(run), worker, `epoch ${epoch}`, age(since)]),
    ),
    section('Budgets', [
      ...budgets.windows.map(({repo, window, tokens, ceiling}) => [
        WINDOWS[window],
        `${compact(tokens)}${ceiling === null ? '' : ` of ${compact(ceiling)}`} tokens`,
        repo === null ? 'all repositories' : basename(repo),
      ]),
      ...budgets.runs.map(({run, spent, budget}) => [
        shortId(run),
        `${compact(spent.tokens)} of ${compact(budget.tokens)} tokens`,
        `${spent.turns} of ${plural(budget.turns, 'turn')}, ${formatSpan(spent.ms)} of ${formatSpan(budget.ms)}`,
      ]),
    ]),
    section(
      'Exceptions',
      exceptions.runs.map(({run, state, code, since, message}) => [
        shortId(run),
        state,
        code,
        age(since),
        head(message, 120),
      ]),
      exceptions.count,
    ),
  ].join('\n\n');
}
