import {posix} from 'node:path';
import {parentsOf} from '../git/names.js';
import type {RunState} from '../runs/state.js';
import {termsOf, wordsOf} from './index/terms.js';

/** What a task is about. */
export type Focus = {
  readonly terms: readonly string[];
  /** Files that the task names, or whose names it spells out. */
  readonly named: readonly string[];
  /** Those, and the files and folders that are planned, allowed or changed. */
  readonly paths: readonly string[];
  /** Files that share words with the task, best first. */
  readonly related: readonly string[];
};

const GUESSES = 10;
const MOST_PATHS = 300;

/** Names that too many files have, or that too many tasks mention, to point at one. */
const VAGUE = /^(index|main|init|mod|lib|app|test|spec|check|page|type|util|package|agent)$/;

const singular = (word: string): string => word.replace(/ies$/, 'y').replace(/(?<=..[^s])s$/, '');

const stemWords = (path: string): string[] => wordsOf(posix.basename(path).split('.', 1)[0] ?? '').map(singular);

const tidy = (path: string): string => posix.normalize(path.trim()).replace(/\/$/, '');

/** Folders and endings such as `src` and `ts` occur in every document that names a file. */
const withBareNames = (text: string): string =>
  text.replace(/[\w@./-]+/g, word =>
    /\/.*\w\.[a-z]{1,5}\.?$/.test(word.slice(-200)) ? stemWords(word).join(' ') : word,
  );

/** Paths, and names of files, as the text writes them. */
function mentionedIn(text: string, files: readonly string[]): string[] {
  const written = text.match(/[\w@./-]+/g)?.map(word => word.replace(/(?<!\.)\.+$/, '')) ?? [];
  const words = new Set(written.filter(word => /[./]\w|\w\/$/.test(word)).map(tidy));
  if (words.size === 0) return [];
  const folders = new Set([...new Set(files.map(path => `${posix.dirname(path)}/-`))].flatMap(parentsOf));
  folders.delete('.');
  return [
    ...files.filter(path => words.has(path) || words.has(posix.basename(path))),
    // A folder, or a file that has yet to be made in one.
    ...[...words].filter(word => folders.has(word) || folders.has(posix.dirname(word))),
  ];
}

function relatedTo(terms: readonly string[], files: readonly string[]): {path: string; isSpelt: boolean}[] {
  const wanted = new Set(terms.slice(0, 60).map(singular));
  if (wanted.size === 0) return [];
  const mayMatch = new RegExp([...wanted].map(word => word.replace(/(?<=..)y$/, '')).join('|'), 'iu');
  const found = files
    .filter(path => mayMatch.test(path))
    .map(path => ({
      path,
      words: [...new Set(wordsOf(path.replace(/\.\w+$/, '')).map(singular))].filter(word => wanted.has(word)),
    }))
    .filter(({words}) => words.length > 0);
  const counts = new Map<string, number>();
  for (const word of found.flatMap(({words}) => words)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const rarity = (word: string): number => Math.log(1 + files.length / (counts.get(word) as number));
  return found
    .map(({path, words}) => ({path, score: words.reduce((sum, word) => sum + rarity(word), 0)}))
    .sort((a, b) => b.score - a.score || a.path.length - b.path.length)
    .slice(0, MOST_PATHS)
    .map(({path}) => {
      const stem = stemWords(path);
      return {path, isSpelt: stem.every(word => wanted.has(word)) && stem.some(word => !VAGUE.test(word))};
    });
}

export function focusOf({task, directions, plan, change}: RunState, files: readonly string[]): Focus {
  const said = [task.goal, ...directions].join('\n');
  const known = [
    ...(change?.files.flatMap(({path, from}) => (from ? [path, from] : path)) ?? []),
    ...[...(plan?.files ?? []), ...(task.parent?.paths ?? [])].map(tidy),
  ];
  const related = relatedTo(termsOf(said), files);
  const guessed = related.filter(({isSpelt}) => isSpelt).slice(0, GUESSES);
  const named = [...new Set([...mentionedIn(said, files), ...guessed.map(({path}) => path)])].slice(0, MOST_PATHS);
  const stems = known.flatMap(stemWords).filter(word => !VAGUE.test(word));
  return {
    terms: termsOf(withBareNames([said, plan?.summary ?? '', ...stems].join('\n'))),
    named,
    paths: [...new Set([...known, ...named])],
    related: related.map(({path}) => path),
  };
}
