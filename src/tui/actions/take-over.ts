import type {Control} from '../../control/types.js';
import type {RunView} from '../../core/generated/types.js';
import {ask} from '../dialogs/ask.js';
import {notify, type Room} from '../state/room.js';
import {hint, nameOf} from '../text/marks.js';
import {wrap} from '../text/rows.js';
import {dim} from '../text/style.js';
import {act} from './act.js';

type Tool = Parameters<Control['handoff']>[1];

const TOOLS: Record<Tool, string> = {
  shell: 'a shell in its worktree',
  editor: 'your editor on its worktree',
  agent: "the agent's own thread",
};

export async function takeOver(room: Room, run: RunView, tool: Tool): Promise<void> {
  // Asked first, so that a run with nothing to hand over is not stopped for nothing.
  const program = await room.control.handoff(run.id, tool);
  notify(room, 'info', 'Holding the run…');
  await room.control.act({type: 'hold', run: run.id});
  try {
    // A shell's status is only that of its last command.
    await room.host.run(program, {pauseOnFailure: tool !== 'shell'});
  } finally {
    await act(room, {type: 'resume', run: run.id, sshAuthSock: room.host.env.SSH_AUTH_SOCK});
  }
}

export function chooseTakeOver(room: Room, run: RunView): void {
  const tools = Object.keys(TOOLS) as Tool[];
  ask(room, {
    title: `Take over ${nameOf(run)}`,
    rows: width => [
      ...tools.map(tool => hint(tool.charAt(0), TOOLS[tool])),
      ...wrap('The run is held until you exit. Then the gates run on what you leave.', width).map(dim),
    ],
    choices: tools.map(tool => ({key: tool.charAt(0), label: tool, run: () => takeOver(room, run, tool)})),
  });
}
