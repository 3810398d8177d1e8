import {pairsOf} from './subject.js';

/** What can be found out about a set of subjects, each known by its number. */
export type Lab = {
  /** Whether they merge cleanly, one after the other in the order given. Cheap. */
  merges(members: readonly number[]): Promise<boolean>;
  /** The checks on their merge. Dear, unless it was asked before. `unknown`: no check could run. */
  test(members: readonly number[]): Promise<'green' | 'red' | 'unknown'>;
};

// A limit that any few branches pass together, such as a bundle size, fails in more sets than could ever be tested.
const MOST_WIDE_FAILURES = 3;

const sorted = (members: readonly number[]) => members.toSorted((a, b) => a - b);

/** A part of `group` that is not green, and that no member can leave without its turning green. */
async function shrink(lab: Lab, group: readonly number[]): Promise<number[]> {
  const isBad = async (members: readonly number[]) =>
    (await lab.merges(sorted(members))) && (await lab.test(sorted(members))) !== 'green';
  let needed: number[] = [];
  let rest = group;
  // The shortest start of the rest that fails together with those needed ends in one more that is needed.
  do {
    let [low, high] = [1, rest.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (await isBad([...needed, ...rest.slice(0, middle)])) high = middle;
      else low = middle + 1;
    }
    needed = [...needed, rest[high - 1] as number];
    rest = rest.slice(0, high - 1);
  } while (rest.length > 0 && !(await isBad(needed)));
  // Halving supposes that no branch mends another, so each member has to show that it is needed.
  for (const member of needed.length > 1 ? needed : []) {
    const others = needed.filter(other => other !== member);
    if (await isBad(others)) return shrink(lab, others);
  }
  return sorted(needed);
}

/**
 * The smallest sets of two or more that fail together. It tests the largest group that it can, and goes on until every
 * two subjects that merge have passed in some group, or have been found to fail.
 */
export async function smallestFailures(lab: Lab, members: readonly number[]): Promise<number[][]> {
  const bad: number[][] = [];
  const passed: Set<number>[] = [];
  const failures = () => bad.filter(set => set.length > 1);
  const havePassed = (a: number, b: number) => passed.some(group => group.has(a) && group.has(b));
  const isAllowed = async (group: number[]) =>
    !bad.some(set => set.every(member => group.includes(member))) && (await lab.merges(group));

  async function grow(seed: readonly number[]): Promise<number[]> {
    // Those with most left to prove get the first seats, which keeps the groups few.
    const unproven = members.map(member => ({
      member,
      count: members.filter(other => !havePassed(member, other)).length,
    }));
    let group = [...seed];
    for (const {member} of unproven.sort((a, b) => b.count - a.count)) {
      if (!group.includes(member) && (await isAllowed([...group, member]))) group = [...group, member];
    }
    return group;
  }

  for (const [a, b] of pairsOf(members)) {
    while (!havePassed(a, b) && (await isAllowed([a, b]))) {
      const group = await grow([a, b]);
      const outcome = await lab.test(group);
      if (outcome === 'green') passed.push(new Set(group));
      // When not even the base can be checked, no branch is at fault and halving would find nothing.
      else if (outcome === 'unknown' && (await lab.test([])) === 'unknown') return failures();
      else bad.push(await shrink(lab, group));
      if (bad.filter(set => set.length > 2).length === MOST_WIDE_FAILURES) return failures();
      // With two that fail alone there may be many, and one test each is then cheaper than a search for each.
      if (outcome !== 'green' && bad.filter(set => set.length === 1).length === 2) {
        for (const member of members) if ((await lab.test([member])) !== 'green') bad.push([member]);
      }
    }
  }
  return failures();
}
