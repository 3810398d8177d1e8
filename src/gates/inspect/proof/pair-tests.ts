import {unformatted} from './languages.js';
import type {Test} from './read-tests.js';

/** How much of their words two tests must share to be one test, renamed and edited. */
const ALIKE = 0.5;
/** A test is compared with this many others at most, which keeps a rewrite of a whole suite linear. */
const NEIGHBOURS = 100;

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / Math.max(1, a.size + b.size - shared);
}

function groupBy(tests: Iterable<Test>, keyOf: (test: Test) => string): Map<string, Test[]> {
  const groups = new Map<string, Test[]>();
  for (const test of tests) {
    const key = keyOf(test);
    if (groups.has(key)) groups.get(key)?.push(test);
    else groups.set(key, [test]);
  }
  return groups;
}

const assertionsOf = (test: Test): string => test.assertions.map(({key}) => key).join('\n');

// From the surest sign that two tests are the same to the weakest. An empty key matches nothing.
const SAME: readonly ((test: Test) => string)[] = [
  test => `${test.path}\n${test.name}\n${assertionsOf(test)}`,
  test => test.name && `${test.name}\n${assertionsOf(test)}`,
  test => `${test.path}\n${test.name}`,
  test => test.name && assertionsOf(test),
  test => test.name && unformatted(test.code),
  test => test.name,
];

/** What became of each test: it may have been moved, renamed or edited. One with no entry is gone. */
export function pairTests(before: readonly Test[], after: readonly Test[]): Map<Test, Test> {
  const pairs = new Map<Test, Test>();
  const free = new Set(after);
  const unpaired = () => before.filter(test => !pairs.has(test));
  function pair(old: Test, now: Test | undefined): void {
    if (now && free.delete(now)) pairs.set(old, now);
  }

  for (const keyOf of SAME) {
    const groups = groupBy([...free].reverse(), keyOf);
    groups.delete('');
    for (const old of unpaired()) pair(old, groups.get(keyOf(old))?.pop());
  }

  const wordsOf = (test: Test) => new Set(`${test.name} ${test.code}`.slice(0, 4000).match(/\w+/g));
  const words = new Map([...free].map(test => [test, wordsOf(test)]));
  const inFile = groupBy(
    [...free].filter(test => test.name),
    test => test.path,
  );
  const anywhere = [...free].filter(test => test.name).slice(0, NEIGHBOURS);
  for (const old of unpaired().filter(test => test.name)) {
    const own = wordsOf(old);
    const [best] = [...(inFile.get(old.path)?.slice(0, NEIGHBOURS) ?? []), ...anywhere]
      .filter(test => free.has(test))
      .map(test => ({test, score: likeness(own, words.get(test) as Set<string>)}))
      .sort((a, b) => b.score - a.score);
    if (best && best.score >= ALIKE) pair(old, best.test);
  }
  return pairs;
}
