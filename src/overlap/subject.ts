/** A line of work: a run or a branch. Commits and trees are object ids, never names of refs. */
export type Subject = {
  readonly id: string;
  /** Milliseconds since the epoch. */
  readonly createdAt: number;
  /** The commit that its work stands on. */
  readonly commit: string;
  /** Its present files, when they are not committed. */
  readonly tree?: string;
  readonly baseBranch?: {readonly name: string; readonly tip: string};
};

/** One side of a merge: a commit, and the files on top of it, which may be the commit's own. */
export type Side = {readonly commit: string; readonly tree: string};

export const oldestFirst = (subjects: readonly Subject[]): Subject[] =>
  subjects.toSorted((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1));

/** Every two of the items, the earlier one first. */
export function* pairsOf<T>(items: readonly T[]): Generator<[T, T]> {
  for (const [index, a] of items.entries()) for (const b of items.slice(index + 1)) yield [a, b];
}
