import type {Mask} from '../core/mask.js';
import {some} from '../core/text.js';
import {common, type Footprint, type Footprints, learnFootprints, mayCollide, span} from './footprint.js';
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
};

export type Question = {readonly ours: Side; readonly theirs: Side; readonly withHunks: boolean};

type Knowledge = {readonly graph: Graph; readonly footprints: Footprints; readonly mask: Mask};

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

/** The answer that paths alone give, and whether it takes a trial merge to be sure of it. */
function fromPaths(changes: readonly (Footprint | Error)[]): {answer: Comparison | Error; unsure: boolean} {
  const failure = changes.find(change => change instanceof Error);
  if (failure) return {answer: failure, unsure: false};
  const [ours, theirs, ...more] = changes as Footprint[];
  if (!ours || !theirs) return {answer: UNRELATED, unsure: false};
  // Several merge bases are first merged into one, which no list of paths foretells.
  if (more.length === 0 && !mayCollide(ours, theirs)) return {answer: CLEAN, unsure: false};
  const files = common(ours.files, theirs.files).filter(path => more.every(change => change.files.has(path)));
  return {answer: {...CLEAN, files: files.sort()}, unsure: true};
}

function conflictOf(trial: Trial, hunks: readonly Hunk[] = []): Comparison {
  const notes = trial.conflicts.filter(({kind}) => kind !== 'contents').map(({kind, path}) => `${path} (${kind})`);
  return {conflict: true, files: trial.files, hunks, detail: some([...new Set(notes)]) || undefined};
}

/** Answers all the questions with three processes: one to list paths, one to merge and one to read hunks. */
export async function compare(
  scratch: Scratch,
  {graph, footprints, mask}: Knowledge,
  questions: readonly Question[],
): Promise<(Comparison | Error)[]> {
  const spans = questions.map(question => spansOf(graph, question));
  await learnFootprints(scratch, footprints, spans.flat());
  const cases = questions.map((question, index) => ({
    question,
    ...fromPaths((spans[index] as string[]).map(key => footprints.get(key) as Footprint | Error)),
  }));
  const open = cases.filter(({unsure}) => unsure);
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
    else if (!trial.clean) each.answer = conflictOf(trial, hunks.get(trial));
  }
  return cases.map(({answer}) => answer);
}
