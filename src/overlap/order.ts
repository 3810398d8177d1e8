import type {Lineage, Overlap} from '../core/generated/types.js';

/** Least conflicting first, then oldest, and a subject after any that it stands on. `lineage` is oldest first. */
export function mergeOrder(lineage: readonly Lineage[], {pairs, bases}: Pick<Overlap, 'pairs' | 'bases'>): string[] {
  const clashes = new Map<string, number>();
  const clashing = [
    ...pairs.flatMap(pair => (pair.result === 'same_files' ? [] : [pair.a, pair.b, ...(pair.with ?? [])])),
    ...bases.flatMap(base => (base.result === 'conflict' ? [base.run] : [])),
  ];
  for (const id of clashing) clashes.set(id, (clashes.get(id) ?? 0) + 1);
  const waiting = lineage.toSorted((a, b) => (clashes.get(a.id) ?? 0) - (clashes.get(b.id) ?? 0));
  const left = new Set(waiting.map(({id}) => id));
  return lineage.map(() => {
    const index = waiting.findIndex(({after}) => !after.some(id => left.has(id)));
    const [{id}] = waiting.splice(index, 1) as [Lineage];
    left.delete(id);
    return id;
  });
}
