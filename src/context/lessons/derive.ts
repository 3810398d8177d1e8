import type {CheckResult, Gate, Lesson, LoopKind, RunEvent, Verdict} from '../../core/generated/types.js';
import {hashOf} from '../../core/hash.js';
import {LIMITS} from '../../core/limits.js';
import {masker} from '../../core/mask.js';
import {oneLine} from '../../core/text.js';
import {fold} from '../../runs/fold/fold.js';
import type {Entry} from '../../runs/journal.js';
import type {RunState} from '../../runs/state.js';

const GATES: Record<LoopKind, readonly Gate[]> = {
  quality: ['quality'],
  security: ['security'],
  review: ['architecture', 'semantic', 'reviewer'],
  frontend: ['frontend-qa'],
  ci: [],
  comments: [],
};

const mask = masker([]);

function shorten(text: string, chars: number): string {
  const all = [...oneLine(mask(text))];
  return all.length <= chars ? all.join('') : `${all.slice(0, chars - 1).join('')}…`;
}

/** The line of an output that is most likely to say what went wrong. */
function gist(output: string): string {
  const lines = output.split('\n').filter(line => line.trim() !== '');
  const first = (shape: RegExp): string | undefined => lines.find(line => shape.test(line));
  return first(/error\b[: ]|assert|expected|panic/i) ?? first(/fail/i) ?? lines.at(-1) ?? '';
}

const failedCheck = ({name, output}: CheckResult): string => `The check "${name}" failed: ${gist(output)}`;

function faultOf({gate, checks, blockers, summary}: Verdict): string {
  const failed = gate === 'quality' ? checks.filter(({status}) => status.startsWith('failed')) : [];
  return failed.map(failedCheck).join(' ') || `The ${gate} gate found: ${blockers.join('; ') || summary}`;
}

function lessonOf(run: RunState, at: number, kind: Lesson['kind'], text: string): Lesson[] {
  const touched = run.change?.files.map(({path}) => path) ?? [];
  const all = [...new Set(touched.length > 0 ? touched : run.plan?.files)];
  // Of a change too wide to list, those that the text speaks of are kept.
  const ranked = all.sort((a, b) => Number(text.includes(b)) - Number(text.includes(a)));
  const paths = ranked.slice(0, LIMITS.lessonPaths);
  const {repo} = run.task;
  return paths.length > 0 ? [{id: hashOf(repo, text).slice(0, 8), repo, run: run.id, at, kind, text, paths}] : [];
}

const repaired = (run: RunState, at: number, fault: string): Lesson[] => {
  const half = LIMITS.lessonChars / 2;
  return lessonOf(
    run,
    at,
    'repair',
    `${shorten(fault, half)} — The repair: ${shorten(run.report?.summary ?? '', half - 20)}`,
  );
};

/** What a run's journal teaches, and the state that it ends in. */
export function deriveLessons(entries: readonly Entry<RunEvent>[]): {lessons: Lesson[]; run: RunState | undefined} {
  const lessons: Lesson[] = [];
  /** The first fault of each gate that is under repair, and the last turn before the repair. */
  const open = new Map<Gate | 'ci', {fault: string; turns: number}>();
  // CI reports only failures, so its repair counts until CI fails again.
  let fromCi: Lesson[] = [];
  let run: RunState | undefined;

  function close(now: RunState, at: number, gate: Gate | 'ci'): Lesson[] {
    const repair = open.get(gate);
    open.delete(gate);
    return repair && now.turns.length > repair.turns ? repaired(now, at, repair.fault) : [];
  }

  for (const entry of entries) {
    const before = run;
    run = fold(run, entry);
    if (!run || run === before) continue;
    const {event, at} = entry;
    if (event.type === 'router.decision' && event.step.type === 'repair') {
      const turns = run.turns.length;
      for (const gate of GATES[event.step.loop]) {
        const verdict = run.verdicts[`${gate}:${run.tree}`];
        if (verdict?.verdict === 'broken' && !open.has(gate)) open.set(gate, {fault: faultOf(verdict), turns});
      }
      if (event.step.loop === 'ci') {
        open.set('ci', {fault: `CI failed: ${gist(event.step.text)}`, turns});
        fromCi = [];
      }
    } else if (event.type === 'gate.finished' && event.verdict.verdict === 'works') {
      lessons.push(...close(run, at, event.verdict.gate));
    } else if (event.type === 'run.completed' && open.has('ci')) {
      fromCi = close(run, at, 'ci');
    } else if (event.type === 'action.taken' && event.action.type === 'reject' && event.action.note) {
      const text = shorten(`A person rejected the work: ${event.action.note}`, LIMITS.lessonChars);
      lessons.push(...lessonOf(run, at, 'rejection', text));
    }
  }
  return {lessons: [...lessons, ...fromCi], run};
}
