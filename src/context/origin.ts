import type {Base} from '../core/generated/types.js';
import {type Home, runDir} from '../core/home.js';
import {parseEntry} from '../runs/journal.js';
import {readLines} from '../runs/lines.js';
import {traceOf} from '../runs/run-files.js';
import type {RunState} from '../runs/state.js';

/** Where and when a run started. */
export type Origin = {readonly base: Base; readonly at: number};

/** A sync moves a run's base, and a child's base is what its parent's agent wrote. Neither moves the origin. */
export function originOf(home: Home, run: RunState): Origin {
  const trace = traceOf(runDir(home, run.task.parent?.root ?? run.id));
  const line = readLines(trace.path).lines.find(text => text.includes('"type":"run.based"'));
  const entry = line === undefined ? undefined : parseEntry(trace, line);
  if (entry?.event.type === 'run.based') return {base: entry.event.base, at: entry.at};
  // A trial turn has no journal.
  if (run.base && !run.task.parent) return {base: run.base, at: Date.now()};
  throw new Error(`${trace.path} does not say where the run started`);
}
