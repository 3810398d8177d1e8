import type {RunView} from '../../core/generated/types.js';
import {oneLine} from '../../core/text.js';
import {ask} from '../dialogs/ask.js';
import {notify, type Room} from '../state/room.js';
import {pad} from '../text/cells.js';
import {hint, nameOf} from '../text/marks.js';
import {dim} from '../text/style.js';

export function copy(room: Room, text: string): void {
  room.host.copy(text);
  notify(room, 'done', `Copied ${text}`);
}

export function chooseCopy(room: Room, run: RunView): void {
  const all = {id: run.id, branch: run.branch, workspace: run.workspace, 'pull request': run.pr};
  const items = Object.entries(all).flatMap(([label, text]) => (text ? [{key: label.charAt(0), label, text}] : []));
  ask(room, {
    title: `Copy from ${nameOf(run)}`,
    rows: () => items.map(({key, label, text}) => `${hint(key, pad(label, 13))} ${dim(oneLine(text))}`),
    choices: items.map(({key, label, text}) => ({key, label, run: () => copy(room, text)})),
  });
}

export async function openPullRequest(room: Room, run: RunView): Promise<void> {
  const url = run.pr ?? '';
  if (await room.host.openUrl(url)) return notify(room, 'done', `Opened ${url}`);
  room.host.copy(url);
  notify(room, 'info', `No browser opens from here, so the address was copied: ${url}`);
}
