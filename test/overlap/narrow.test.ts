import fc from 'fast-check';
import {expect, test} from 'vitest';
import {smallestFailures} from '../../src/overlap/narrow.js';
import {pairsOf} from '../../src/overlap/subject.js';

type Sets = readonly (readonly number[])[];

const within = (sets: Sets, members: readonly number[]) => sets.some(set => set.every(each => members.includes(each)));

async function search(count: number, {failing = [], conflicts = [], unknown = []}: Record<string, Sets>) {
  const tested = new Set<string>();
  const found = await smallestFailures(
    {
      merges: async members => !within(conflicts, members),
      async test(members) {
        tested.add(members.toSorted().join());
        return within(unknown, members) ? 'unknown' : within(failing, members) ? 'red' : 'green';
      },
    },
    Array.from({length: count}, (_, index) => index),
  );
  return {found, runs: tested.size};
}

test('finds every pair that fails, and blames only sets that need all their members', async () => {
  const sets = (minLength: number, maxLength: number, most: number) =>
    fc.array(fc.subarray([0, 1, 2, 3, 4, 5, 6, 7], {minLength, maxLength}), {maxLength: most});
  await fc.assert(
    fc.asyncProperty(
      sets(1, 2, 4),
      sets(3, 4, 2),
      sets(2, 2, 4),
      sets(1, 1, 1),
      async (small, wide, conflicts, unknown) => {
        const failing = [...small, ...wide];
        const {found} = await search(8, {failing, conflicts, unknown});
        const isSmallest = (set: number[]) =>
          !within([...conflicts, ...unknown], set) &&
          within(failing, set) &&
          set.every(
            member =>
              !within(
                failing,
                set.filter(other => other !== member),
              ),
          );
        expect(found.filter(isSmallest)).toEqual(found);
        expect(found).toEqual(expect.arrayContaining(failing.filter(set => set.length === 2 && isSmallest(set))));
        expect(new Set(found.map(String)).size).toBe(found.length);
      },
    ),
    {seed: 7, numRuns: 500},
  );
});

test('one pair among the 496 of 32 subjects takes at most 16 runs', async () => {
  for (const pair of [
    [0, 1],
    [5, 27],
    [30, 31],
  ]) {
    const {found, runs} = await search(32, {failing: [pair]});
    expect(found).toEqual([pair]);
    expect(runs).toBeLessThanOrEqual(16);
  }
});

test('when all are red alone, it takes little more than a run each', async () => {
  const {found, runs} = await search(32, {failing: [[]]});
  expect(found).toEqual([]);
  expect(runs).toBeLessThanOrEqual(44);
});

test('when any three fail together, it names a few such sets and stops', async () => {
  const all = Array.from({length: 12}, (_, index) => index);
  const failing = [...pairsOf(all)].flatMap(([a, b]) => all.slice(b + 1).map(c => [a, b, c]));
  const {found, runs} = await search(12, {failing});
  expect(found.map(set => set.length)).toEqual([3, 3, 3]);
  expect(runs).toBeLessThanOrEqual(30);
});
