import type {Terminal} from '../terminal/terminal.js';
import type {Room} from './room.js';
import type {State} from './state.js';

const inNeed = ({board}: State): number | undefined => board?.counts.needs_input;

/** The window title counts the runs that need a person, and the bell rings when one more does. */
export function callForAttention(room: Room, terminal: Pick<Terminal, 'setTitle' | 'ring'>): void {
  room.subscribe(before => {
    const [was, count] = [inNeed(before), inNeed(room.state)];
    if (count === undefined || count === was) return;
    terminal.setTitle(count ? `(${count}) harness: ${count === 1 ? 'a run needs' : 'runs need'} you` : 'harness');
    if (was !== undefined && count > was) terminal.ring();
  });
}
