import {bullets, inline, page, section} from '../../context/journal/markdown.js';
import type {RunView} from '../../core/generated/types.js';
import {head, shortId} from '../../core/text.js';
import {policyOf} from '../../engine/router/facts.js';
import {classesOf} from '../../gates/inspect/classes.js';
import type {RunState} from '../../runs/state.js';

export type Card = {readonly view: RunView; readonly run: RunState};

/** The type of a conventional commit, where the project writes those. */
const typeOf = ({report}: RunState): string | undefined =>
  /^(\w+)(\(.*?\))?!?: /.exec(report?.commit_message ?? '')?.[1];

function isFeature(run: RunState): boolean {
  if (typeOf(run)) return typeOf(run) === 'feat';
  const is = classesOf(policyOf(run).risk);
  return run.change?.files.some(({path, status}) => status === 'added' && !is.tests(path) && !is.docs(path)) ?? false;
}

function isFix(run: RunState): boolean {
  if (typeOf(run)) return typeOf(run) === 'fix' || typeOf(run) === 'test';
  return run.change !== null && run.change.fileCount > 0 && !run.change.docsOnly && !isFeature(run);
}

const BOARDS = {
  tasks: {title: 'Tasks', first: 'Backlog', holds: (_run: RunState) => true},
  fixes: {title: 'Tests and fixes', first: 'Backlog', holds: isFix},
  features: {title: 'Features', first: 'Ideas', holds: isFeature},
};

export type BoardName = keyof typeof BOARDS;
export const BOARD_NAMES = Object.keys(BOARDS) as BoardName[];

function columnOf({state, bucket, landed}: RunView, first: string): string {
  if (landed) return 'Done';
  if (state === 'completed' || state === 'awaiting_approval') return 'Review';
  if (bucket === 'stopped') return first;
  return bucket === 'queued' ? 'Ready' : 'In Progress';
}

export const cardLine = ({id, title, note}: RunView): string =>
  `\`${shortId(id)}\` ${inline(head(title, 200))} (${inline(note)})`;

export function boardPage(name: BoardName, cards: readonly Card[], footnote: string | false): string {
  const {title, first, holds} = BOARDS[name];
  const views = cards.filter(({run}) => holds(run)).map(({view}) => view);
  const columns = [first, 'Ready', 'In Progress', 'Review', 'Done'].map(column =>
    section(column, bullets(views.filter(view => columnOf(view, first) === column).map(cardLine)) || 'None.'),
  );
  return page(title, ...columns, footnote);
}
