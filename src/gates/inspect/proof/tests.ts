import type {Finding, Severity} from '../../../core/generated/types.js';
import {plural, some} from '../../../core/text.js';
import type {Matcher} from '../classes.js';
import type {Edit} from '../edits.js';
import {finding} from '../finding.js';
import {languageOf, unformatted} from './languages.js';
import {pairTests} from './pair-tests.js';
import {type Assertion, readTests, type Test} from './read-tests.js';

type Context = {
  readonly holdsTests: Matcher;
  /** No code changed that could explain a new expected value. */
  readonly onlyTests: boolean;
};

/** The names by which runners find test files. */
const COLLECTED = /(?:^|\/)(?:test_[^/]*\.py|tests\.py|[^/]*[._](?:test|spec)\.\w+)$|(?:^|\/)__tests__\//i;

/** Takes items out of a pool one at a time, by key. */
function poolOf<T>(items: readonly T[], keyOf: (item: T) => string): (item: T) => boolean {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return item => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left > 0;
  };
}

function without<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const take = poolOf(others, keyOf);
  return items.filter(item => !take(item));
}

const isDropped = ({from, path}: Edit): boolean => COLLECTED.test(from) && !COLLECTED.test(path);
const assertionsOf = (tests: Test[]): Assertion[] => tests.flatMap(test => test.assertions);
const byKey = ({key}: Assertion): string => key;
const titleOf = ({name}: Test): string => (name ? `"${name}"` : 'this file');
const weakening = (rule: string, severity: Severity, path: string, line: number | null, message: string) =>
  ({kind: 'weakening', rule, severity, path, line, message}) as const;

function assertionFindings(old: Test, now: Test, hasMoved: (gone: Assertion) => boolean, context: Context): Finding[] {
  const gone = without(old.assertions, now.assertions, byKey).filter(assertion => !hasMoved(assertion));
  const fresh = without(now.assertions, old.assertions, byKey);
  const lost = (least: number) =>
    gone.filter(({strength}) => strength >= least).length - fresh.filter(({strength}) => strength >= least).length;
  const report = (rule: string, severity: Severity, message: string) => [
    finding(weakening(rule, severity, now.path, now.line, message), [now.name, gone.map(byKey), fresh.map(byKey)]),
  ];
  if (lost(1) > 0)
    return report('assertion-removed', 'medium', `Removes ${plural(lost(1), 'assertion')} from ${titleOf(now)}.`);
  if (lost(2) > 0)
    return report('assertion-loosened', 'medium', `Loosens ${plural(lost(2), 'assertion')} in ${titleOf(now)}.`);
  if (without(gone, fresh, ({form}) => form).length === gone.length) return [];
  const message = `Changes the values that ${titleOf(now)} expects${context.onlyTests ? ', and no code' : ''}.`;
  return report('expectation-changed', context.onlyTests ? 'medium' : 'low', message);
}

function deletionFindings(edit: Edit, gone: Test[]): Finding[] {
  if (gone.length === 0) return [];
  const named = gone.filter(test => test.name).map(titleOf);
  const what = named.length > 0 ? `${plural(named.length, 'test')}: ${some(named)}` : 'the checks in this file';
  const message = `${isDropped(edit) ? `Renames ${edit.from} so that runners miss` : 'Deletes'} ${what}.`;
  const evidence = gone.map(test => [test.name, test.assertions.map(byKey)]);
  return [finding(weakening('test-deleted', 'high', edit.path, null, message), evidence)];
}

function markerFindings(before: Test[], after: Test[], pairs: Map<Test, Test>, origins: Map<Test, Test>): Finding[] {
  const byName = ({name}: {name: string}) => name;
  const unpaired = (test: Test) => without(test.markers, pairs.get(test)?.markers ?? [], byName);
  // A group's marker goes to another test when one is added at the top of the group.
  const wasThere = poolOf(
    before.flatMap(unpaired).filter(({name}) => /describe|suite|context/.test(name)),
    byName,
  );
  return after.flatMap(test =>
    without(test.markers, origins.get(test)?.markers ?? [], byName).flatMap(marker => {
      const isFocus = /only|^f/.test(marker.name);
      // A new test that needs some platform or tool takes nothing away.
      if (wasThere(marker) || (marker.isConditional && !isFocus && !origins.has(test))) return [];
      const rule = isFocus ? 'test-focused' : 'test-skipped';
      const message = `Adds ${marker.name} to ${titleOf(test)}${isFocus ? ', which turns the other tests off' : ''}.`;
      const evidence = [marker.name, test.name, unformatted(test.code)];
      return [finding(weakening(rule, 'high', test.path, marker.line, message), evidence)];
    }),
  );
}

/** Tests that a change deletes, turns off or makes easier to pass. Moving, renaming and reformatting do none of that. */
export function testFindings(edits: readonly Edit[], context: Context): Finding[] {
  function read(path: string, text: string | undefined, as: string): Test[] {
    const language = languageOf(path);
    return language && text !== undefined && context.holdsTests(path) ? readTests(as, text, language) : [];
  }
  const files = edits.map(edit => ({edit, tests: read(edit.from, edit.before, edit.path)}));
  const before = files.flatMap(({tests}) => tests);
  const after = edits.flatMap(edit => (isDropped(edit) ? [] : read(edit.path, edit.after, edit.path)));
  const pairs = pairTests(before, after);
  const origins = new Map([...pairs].map(([old, now]) => [now, old]));
  // An assertion has moved when it is new to some test, or to a helper, on the other side.
  const arrived = after.flatMap(now => without(now.assertions, origins.get(now)?.assertions ?? [], byKey));
  const hasMoved = poolOf(arrived, byKey);

  const deletions = files.flatMap(({edit, tests}) => {
    // A file that checks things in some way of its own is one test.
    const isOpaque = tests.length === 1 && assertionsOf(tests).length === 0 && COLLECTED.test(edit.from);
    const isLoss = (test: Test) => test.name || isOpaque || !test.assertions.every(hasMoved);
    return deletionFindings(
      edit,
      tests.filter(test => !pairs.has(test) && isLoss(test)),
    );
  });
  return [
    ...deletions,
    ...markerFindings(before, after, pairs, origins),
    ...[...pairs].flatMap(([old, now]) => assertionFindings(old, now, hasMoved, context)),
  ];
}
