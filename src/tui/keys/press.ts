import {pressInAsk} from '../dialogs/ask.js';
import {pressInForm} from '../dialogs/form.js';
import {pressInHelp} from '../dialogs/help.js';
import {pressInPalette} from '../dialogs/palette.js';
import {pressInPrompt} from '../dialogs/prompt.js';
import {attempt, type Room} from '../state/room.js';
import type {Key} from '../terminal/keys.js';
import {invoke} from './binding.js';
import {bindingsFor, groupsFor} from './table.js';

function route(room: Room, pressed: Key): unknown {
  const {state} = room;
  const {dialog} = state;
  if (!dialog || pressed.name === 'ctrl-z') {
    return invoke(
      room,
      bindingsFor(state).filter(({keys}) => keys.includes(pressed.name)),
      pressed.name,
    );
  }
  const key = pressed.name === 'ctrl-c' ? {...pressed, name: 'escape'} : pressed;
  switch (dialog.kind) {
    case 'ask':
      return pressInAsk(room, dialog, key);
    case 'form':
      return pressInForm(room, dialog, key);
    case 'prompt':
      return pressInPrompt(room, dialog, key);
    case 'palette':
      return pressInPalette(room, dialog, key, bindingsFor(state));
    case 'help':
      return pressInHelp(room, dialog, key, groupsFor(state));
  }
}

/** What a key does. It changes the state at once, and whatever must wait goes on behind it. */
export function press(room: Room, key: Key): void {
  room.set({isTouched: true, ...(room.state.notices.length > 0 && {notices: []})});
  attempt(room, () => route(room, key));
}
