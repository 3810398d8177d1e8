import type {Room} from '../state/room.js';
import type {Size} from '../state/state.js';
import type {Key} from '../terminal/keys.js';
import {hint} from '../text/marks.js';
import {yellow} from '../text/style.js';
import type {Ask} from './dialog.js';
import type {Sheet} from './sheet.js';

export const ask = (room: Room, question: Omit<Ask, 'kind'>): void => room.set({dialog: {kind: 'ask', ...question}});

/** No is the default: Enter does not confirm. */
export function pressInAsk(room: Room, {choices}: Ask, {name}: Key): unknown {
  const choice = choices.find(({key}) => key === name.toLowerCase());
  if (choice || ['escape', 'enter', 'n', 'N', 'q'].includes(name)) room.set({dialog: null});
  return choice?.run();
}

export function askSheet(question: Ask, {width, height}: Size): Sheet {
  const all = question.rows(width);
  const more = yellow(`… ${all.length - height + 1} more rows: cancel, and Enter opens the review`);
  const rows = all.length > height ? [...all.slice(0, height - 1), more] : all;
  const hints = [...question.choices.flatMap(({key, label}) => (label ? hint(key, label) : [])), hint('n', 'cancel')];
  return {title: question.title, height: rows.length, rows, hints};
}
