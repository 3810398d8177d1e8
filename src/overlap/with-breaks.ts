import type {Overlap, OverlapPair} from '../core/generated/types.js';
import {mergeOrder} from './order.js';

const keyOf = ({a, b}: OverlapPair) => JSON.stringify([a, b].sort());

/** Adds what the checks found. A pair keeps one entry: `conflict`, else `breaks_together`, else `same_files`. */
export function withBreaks(overlap: Overlap, breaks: readonly OverlapPair[]): Overlap {
  const present = new Set(overlap.order);
  const entries = new Map(overlap.pairs.map(pair => [keyOf(pair), pair]));
  for (const found of breaks) {
    const known = entries.get(keyOf(found));
    if (![found.a, found.b, ...(found.with ?? [])].every(id => present.has(id))) continue;
    if (!known) entries.set(keyOf(found), found);
    else if (known.result === 'same_files') entries.set(keyOf(found), {...known, ...found, files: known.files});
  }
  const pairs = [...entries.values()];
  const lineage = overlap.lineage ?? overlap.order.map(id => ({id, after: []}));
  return {...overlap, pairs, order: mergeOrder(lineage, {pairs, bases: overlap.bases})};
}
