import type {ThreadEvent, ThreadItem} from '@openai/codex-sdk';
import {messageOf} from '../../core/errors.js';
import type {Usage} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {tidy} from '../activity.js';
import type {Activity, Turn} from '../runtime.js';
import {limitTurn} from '../turn-limits.js';
import {activitiesOf} from './items.js';

/** How a Codex process ended: with the thread's total usage, with a failed turn, or with neither. */
export type Heard = {answer: string; total?: Usage; failure?: string; exit: string};

type Start = (signal: AbortSignal) => Promise<{events: AsyncIterable<ThreadEvent>}>;

/** Passes a turn's events on until its process has gone. */
export async function listen(scope: Scope, turn: Turn, start: Start): Promise<Heard> {
  const heard: Heard = {answer: '', exit: 'Codex ended in the middle of its turn.'};
  const unfinished = new Map<string, ThreadItem>();
  const told = (item: ThreadItem): Activity[] =>
    activitiesOf(item, turn.workspace.dir).map(raw => tidy(raw, scope.mask));

  function take(event: ThreadEvent): void {
    if (event.type === 'thread.started') turn.onThread(event.thread_id);
    if (event.type === 'turn.failed') heard.failure = event.error.message;
    if (event.type === 'turn.completed') {
      const {input_tokens, cached_input_tokens, output_tokens} = event.usage;
      heard.total = {input: input_tokens, cached: cached_input_tokens, output: output_tokens};
    }
    if (event.type === 'item.started') {
      unfinished.set(event.item.id, event.item);
      if (event.item.type === 'command_execution') for (const {text} of told(event.item)) scope.report(text);
    }
    if (event.type === 'item.completed') {
      unfinished.delete(event.item.id);
      if (event.item.type === 'agent_message') heard.answer = event.item.text;
      for (const activity of told(event.item)) turn.onActivity(activity);
    }
  }

  const limits = limitTurn(scope);
  try {
    // Leaving this loop early would leave the process running, so a listener's error aborts it instead.
    for await (const event of (await start(limits.signal)).events) {
      limits.touch();
      try {
        take(event);
      } catch (error) {
        limits.abort(error);
      }
    }
  } catch (error) {
    heard.exit = messageOf(error);
  } finally {
    // The SDK drops its error listener when the loop ends. A later abort would be an uncaught exception.
    limits.release();
  }
  // A command that was cut short still belongs in the audit.
  for (const activity of [...unfinished.values()].flatMap(told)) turn.onActivity(activity);
  limits.signal.throwIfAborted();
  return heard;
}
