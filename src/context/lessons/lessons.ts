import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {badInput} from '../../core/errors.js';
import type {Lesson, LessonRemoval} from '../../core/generated/types.js';
import validate from '../../core/generated/validate-LessonRemoval.js';
import {type Home, runDir} from '../../core/home.js';
import {withLock} from '../../core/lock.js';
import {some} from '../../core/text.js';
import {appendJournal, type Journal, readJournal} from '../../runs/journal.js';
import {refresh, withLessons} from './cache.js';

/** Unread journals that one prompt takes on, after the cache was lost. */
const BACKLOG_PER_PROMPT = 200;
const ROWS_PER_PATH = 100;

const removalsOf = (home: Home): Journal<LessonRemoval> => ({path: join(home.dir, 'removed-lessons.jsonl'), validate});

/** The first of each id that nobody has removed and whose run is still there. */
function standing(home: Home, rows: Iterable<unknown>, limit = Number.POSITIVE_INFINITY): Lesson[] {
  const passed = new Set(readJournal(removalsOf(home)).entries.map(({event}) => event.lesson));
  const lessons: Lesson[] = [];
  for (const row of rows) {
    if (lessons.length === limit) break;
    const lesson: Lesson = JSON.parse(row as string);
    if (passed.has(lesson.id) || !existsSync(runDir(home, lesson.run))) continue;
    passed.add(lesson.id);
    lessons.push(lesson);
  }
  return lessons;
}

type Listing = {readonly repo?: string; readonly prefix?: string; readonly limit?: number};

/** Newest first. */
export const listLessons = (home: Home, {repo, prefix = '', limit}: Listing = {}): Promise<Lesson[]> =>
  withLessons(home, async cache => {
    await refresh(home, cache);
    const query = `SELECT lesson FROM lessons WHERE repo = coalesce(?, repo) AND instr(id, ?) = 1
      GROUP BY run, id ORDER BY at DESC`;
    const rows = cache.db
      .prepare(query)
      .pluck()
      .all(repo ?? null, prefix);
    return standing(home, rows, limit);
  });

type Question = {
  readonly repo: string;
  /** Files or folders. */
  readonly paths: readonly string[];
  readonly before: number;
  /** The run that asks, which knows its own lessons. */
  readonly reader: string;
  readonly limit: number;
};

/** Those that share the most paths come first, then the newest. */
export const lessonsAbout = (home: Home, {repo, paths, before, reader, limit}: Question): Promise<Lesson[]> =>
  withLessons(home, async cache => {
    await refresh(home, cache, {backlog: BACKLOG_PER_PROMPT, except: reader});
    // `0` is the character after `/`.
    const selects = ['path = @path', "path > @path || '/' AND path < @path || '0'"].map(match =>
      cache.db.prepare(
        `SELECT lesson, at FROM lessons WHERE repo = @repo AND ${match} AND at <= @before AND run != @reader
         ORDER BY at DESC LIMIT ${ROWS_PER_PATH}`,
      ),
    );
    const found = new Map<string, {at: number; shared: number}>();
    for (const path of paths) {
      const rows = selects.flatMap(select => select.all({repo, path, before, reader})) as {
        lesson: string;
        at: number;
      }[];
      for (const {lesson, at} of rows) found.set(lesson, {at, shared: (found.get(lesson)?.shared ?? 0) + 1});
    }
    const ranked = [...found].sort(([, a], [, b]) => b.shared - a.shared || b.at - a.at).map(([lesson]) => lesson);
    return standing(home, ranked, limit);
  });

async function findLesson(home: Home, ref: string): Promise<Lesson> {
  const prefix = ref.trim().toLowerCase();
  const [lesson, ...others] = prefix === '' ? [] : await listLessons(home, {prefix, limit: 6});
  if (!lesson) throw badInput('no-such-lesson', `No lesson starts with "${ref}".`, '`harness lessons` lists them.');
  if (others.length === 0) return lesson;
  const ids = some([lesson, ...others].map(({id}) => id));
  throw badInput('ambiguous-lesson', `Several lessons start with "${ref}": ${ids}.`, 'Give more of the id.');
}

/** All or none. Any unique prefix names a lesson. */
export async function removeLessons(home: Home, refs: readonly string[]): Promise<Lesson[]> {
  const lessons: Lesson[] = [];
  for (const ref of refs) lessons.push(await findLesson(home, ref));
  const journal = removalsOf(home);
  await withLock(`${journal.path}.lock`, () => {
    const {entries, end} = readJournal(journal);
    const stamp = (at: number) => ({seq: entries.length + at + 1, epoch: 0, at: Date.now()});
    const removals = lessons.map(({id}, at) => ({...stamp(at), event: {lesson: id}}));
    appendJournal(journal, end, removals, true);
  });
  return lessons;
}
