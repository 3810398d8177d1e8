import type {Problem, Reason, Role, Step, Wait} from '../../core/generated/types.js';
import type {RunState} from '../../runs/state.js';

export const askApproval = (run: RunState, reasons: Reason[]): Step => ({
  type: 'ask',
  wait: {kind: 'approval', text: reasons.map(reason => reason.text).join('\n'), tree: run.tree, reasons, options: []},
});

export const ask = (run: RunState, kind: Wait['kind'], text: string, options: readonly string[] = []): Step => ({
  type: 'ask',
  wait: {kind, text, tree: run.tree, reasons: [], options: [...options]},
});

export const block = (problem: Problem): Step => ({type: 'stop', state: 'blocked', problem});

export const turn = (...roles: Role[]): Step => ({type: 'turn', roles});
