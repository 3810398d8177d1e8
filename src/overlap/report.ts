import type {BaseOverlap, Lineage, Overlap, OverlapPair, UncheckedOverlap} from '../core/generated/types.js';
import {LIMITS} from '../core/limits.js';
import type {Mask} from '../core/mask.js';
import type {Comparison} from './compare.js';
import type {Graph} from './graph.js';
import {mergeOrder} from './order.js';
import type {Entry, Survey} from './survey.js';

function listed({files, detail}: Pick<Comparison, 'files' | 'detail'>, mask: Mask) {
  const moreFiles = files.length - LIMITS.overlapFiles;
  return {
    files: files.slice(0, LIMITS.overlapFiles).map(file => mask(file)),
    ...(moreFiles > 0 && {moreFiles}),
    ...(detail && {detail: mask(detail)}),
  };
}

const changedItself = ({standing}: Entry, file: string) =>
  standing instanceof Error || (standing?.own?.has(file) ?? true);

function pairOf(older: Entry, younger: Entry, answer: Comparison, mask: Mask): OverlapPair[] {
  const [a, b] = [older.subject.id, younger.subject.id];
  if (!answer.conflict) {
    const files = answer.files.filter(file => changedItself(older, file) && changedItself(younger, file));
    return files.length > 0 ? [{a, b, result: 'same_files', ...listed({files}, mask), hunks: []}] : [];
  }
  const hunks = answer.hunks.map(({file, line, ours, theirs}) => ({
    file: mask(file),
    line,
    text: [`<<<<<<< ${a}`, ours, '=======', theirs, `>>>>>>> ${b}`].filter(Boolean).join('\n'),
  }));
  return [{a, b, result: 'conflict', ...listed(answer, mask), hunks}];
}

function baseOf({subject: {id, baseBranch}, standing}: Entry, mask: Mask): BaseOverlap[] {
  if (!baseBranch || !standing || standing instanceof Error || standing.behind === 0) return [];
  const {behind, answer} = standing;
  const base = {run: id, branch: baseBranch.name, behind};
  return [
    answer.conflict ? {...base, result: 'conflict', ...listed(answer, mask)} : {...base, result: 'clean', files: []},
  ];
}

function lineageOf(graph: Graph, entries: readonly Entry[]): Lineage[] {
  const isCommitted = ({side}: Entry) => side && graph.trees.get(side.commit) === side.tree;
  // Only commits of its own make a subject something to stand on: an older commit of the base branch is no one's work.
  const grounds = entries.filter(entry => {
    const {commit, baseBranch} = entry.subject;
    return baseBranch ? !graph.holds(baseBranch.tip, commit) : isCommitted(entry);
  });
  const standsOn = (top: Entry, ground: Entry) =>
    top.subject.commit === ground.subject.commit
      ? isCommitted(ground) && !isCommitted(top)
      : graph.holds(top.subject.commit, ground.subject.commit);
  return entries.map(top => ({
    id: top.subject.id,
    after: grounds.filter(ground => standsOn(top, ground)).map(({subject}) => subject.id),
  }));
}

function uncheckedOf({subject: {id, commit, tree}, side, standing, pairs}: Entry): UncheckedOverlap[] {
  if (!side) return [{ids: [id], why: `git cannot read commit ${commit}${tree ? ` or tree ${tree}` : ''}`}];
  return [
    ...(standing instanceof Error ? [{ids: [id], why: standing.message}] : []),
    ...[...pairs].flatMap(([other, answer]) =>
      answer instanceof Error ? [{ids: [id, other], why: answer.message}] : [],
    ),
  ];
}

export function report({entries, graph}: Survey, mask: Mask): Overlap {
  const ages = new Map(entries.map(({subject}, index) => [subject.id, index]));
  const pairs = entries.flatMap(older =>
    [...older.pairs]
      .map(([id, answer]) => ({age: ages.get(id) as number, answer}))
      .sort((a, b) => a.age - b.age)
      .flatMap(({age, answer}) => (answer instanceof Error ? [] : pairOf(older, entries[age] as Entry, answer, mask))),
  );
  const bases = entries.flatMap(entry => baseOf(entry, mask));
  const lineage = lineageOf(graph, entries);
  const unchecked = entries.flatMap(uncheckedOf).map(({ids, why}) => ({ids, why: mask(why)}));
  return {pairs, order: mergeOrder(lineage, {pairs, bases}), bases, lineage, ...(unchecked.length > 0 && {unchecked})};
}
