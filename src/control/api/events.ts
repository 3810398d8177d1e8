import type {EventPage, JournalEvent} from '../../core/generated/types.js';
import {type Home, runDir} from '../../core/home.js';
import {readJournal} from '../../runs/journal.js';
import {traceOf} from '../../runs/run-files.js';
import {linesOfEvent} from '../views/feed-lines.js';

/** A run's journal after the offset `from`, in the words that people are shown. Its transcript is never opened. */
export function journalEvents(home: Home, run: string, from = 0): {events: JournalEvent[]; end: number} {
  const {entries, end} = readJournal(traceOf(runDir(home, run)), from);
  const events = entries.map(entry => ({
    run,
    seq: entry.seq,
    at: entry.at,
    type: entry.event.type,
    lines: linesOfEvent(entry),
  }));
  return {events, end};
}

export function eventPage(home: Home, run: string, after = 0, limit = 1000): EventPage {
  const later = journalEvents(home, run).events.filter(({seq}) => seq > after);
  const events = later.slice(0, limit);
  return {events, next: later.length > limit ? (events.at(-1)?.seq ?? null) : null};
}
