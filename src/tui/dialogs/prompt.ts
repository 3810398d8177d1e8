import type {Room} from '../state/room.js';
import type {Key} from '../terminal/keys.js';
import {cells} from '../text/cells.js';
import {draftRows} from '../text/draft-rows.js';
import {type Draft, draftOf, edit, textOf} from '../text/editing.js';
import {cyan, dim} from '../text/style.js';
import type {Prompt} from './dialog.js';

const MOST_CHARS = 200;

export function openPrompt(room: Room, prompt: Omit<Prompt, 'kind' | 'draft'>, text: string): void {
  room.set({dialog: {kind: 'prompt', ...prompt, draft: draftOf(text)}});
}

export function editLine(draft: Draft, key: Key): Draft {
  const edited = edit(draft, key);
  return textOf(edited).length > MOST_CHARS ? draft : edited;
}

export function pressInPrompt(room: Room, prompt: Prompt, key: Key): void {
  const draft = key.name === 'escape' ? draftOf('') : editLine(prompt.draft, key);
  room.set({dialog: key.name === 'escape' || key.name === 'enter' ? null : {...prompt, draft}});
  if (textOf(draft) !== textOf(prompt.draft)) prompt.apply(textOf(draft).trim());
}

export function promptRow({label, placeholder, draft}: Pick<Prompt, 'label' | 'placeholder' | 'draft'>, width: number) {
  const [row] = draftRows(draft, width - cells(label), 1);
  return `${cyan(label)}${row}${textOf(draft) ? '' : dim(placeholder)}`;
}
