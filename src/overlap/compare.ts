import type {Mask} from '../core/mask.js';
import {some} from '../core/text.js';
import {common, contested, essenceOf, type Footprint, type Footprints, learnFootprints, span} from './footprint.js';
import type {Graph} from './graph.js';
import {type Hunk, readHunks} from './hunks.js';
import type {Scratch} from './scratch.js';
import type {Side} from './subject.js';
import {type Trial, trialMerges} from './trial.js';

/** What `git merge` would say. `files` are those in conflict, or else those changed on both sides. */
export type Comparison = {
  readonly conflict: boolean;
  readonly files: readonly string[];
  readonly hunks: readonly Hunk[];
  readonly detail?: string;
  /** Another merge with the same essence has the same answer. */
  readonly essence?: string;
};

export type Question = {readonly ours: Side; readonly theirs: Side; readonly withHunks: boolean};

type Knowledge = {
  readonly graph: Graph;
  readonly footprints: Footprints;
  readonly mask: Mask;
  /** By essence. */
  readonly answers: ReadonlyMap<string, Comparison>;
};

const CLEAN: Comparison = {conflict: false, files: [], hunks: []};
const UNRELATED: Comparison = {...CLEAN, conflict: true, detail: 'No history in common, so git refuses to merge.'};

/** A commit that holds the side's files: its own, or a throwaway one on top of it. */
export const commitOf = (scratch: Scratch, graph: Graph, {commit, tree}: Side): string =>
  graph.trees.get(commit) === tree ? commit : scratch.commit(tree, [commit]);

/** Both sides' changes since each of their merge bases. */
export const spansOf = (graph: Graph, {ours, theirs}: Question): string[] =>
  graph
    .mergeBases(ours.commit, theirs.commit)
    .flatMap(base => [ours, theirs].map(({tree}) => span(graph.trees.get(base) as string, tree)));

/** The answer so far, and whether it takes a trial merge to be sure of it. */
type Case = {readonly question: Question; answer: Comparison | Error; readonly unsure: boolean};

function fromPaths(question: Question, changes: readonly (Footprint | Error)[]): Case {
  const failure = changes.find(change => change instanceof Error);
  const [ours, theirs, ...more] = changes as Footprint[];
  if (failure || !ours || !theirs) return {question, answer: failure ?? UNRELATED, unsure: false};
  const paths = contested(ours, theirs);
  // Several merge bases are first merged into one, which no list of paths foretells.
  if (more.length === 0 && paths.length === 0) return {question, answer: CLEAN, unsure: false};
  const files = common(ours.files, theirs.files).filter(path => more.every(change => change.files.has(path)));
  const essence = more.length === 0 ? essenceOf(ours, theirs, paths) : undefined;
  const answer = {...CLEAN, files: files.sort(), essence: essence && `${essence} ${question.withHunks}`};
  return {question, answer, unsure: true};
}

function conflictOf(trial: Trial, hunks: readonly Hunk[] = []): Comparison {
  const notes = trial.conflicts.filter(({kind}) => kind !== 'contents').map(({kind, path}) => `${path} (${kind})`);
  return {conflict: true, files: trial.files, hunks, detail: some([...new Set(notes)]) || undefined};
}

async function settle(scratch: Scratch, {graph, mask}: Knowledge, open: readonly Case[]): Promise<void> {
  const trials = await trialMerges(
    scratch,
    open.map(({question}) => [commitOf(scratch, graph, question.ours), commitOf(scratch, graph, question.theirs)]),
  );
  const shown = trials.filter(
    (trial, index): trial is Trial => !(trial instanceof Error) && !!open[index]?.question.withHunks,
  );
  const hunks = await readHunks(scratch, shown, mask);
  for (const [index, each] of open.entries()) {
    const trial = trials[index] as Trial | Error;
    if (trial instanceof Error) each.answer = trial;
    else if (!trial.clean) each.answer = {...each.answer, ...conflictOf(trial, hunks.get(trial))};
  }
}

/** Answers all the questions with three processes: one to list paths, one to merge and one to read hunks. */
export async function compare(
  scratch: Scratch,
  knowledge: Knowledge,
  questions: readonly Question[],
): Promise<(Comparison | Error)[]> {
  const {graph, footprints, answers} = knowledge;
  const spans = questions.map(question => spansOf(graph, question));
  await learnFootprints(scratch, footprints, spans.flat());
  const open = new Map<string | Case, Case>();
  const cases = questions.map((question, index) => {
    const each = fromPaths(
      question,
      (spans[index] as string[]).map(key => footprints.get(key) as Footprint | Error),
    );
    if (!each.unsure) return each;
    const {essence} = each.answer as Comparison;
    const known = essence && answers.get(essence);
    if (known) return {answer: known};
    const first = open.get(essence ?? each) ?? each;
    open.set(essence ?? each, first);
    return first;
  });
  await settle(scratch, knowledge, [...open.values()]);
  return cases.map(({answer}) => answer);
}
