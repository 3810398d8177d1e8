import type {IncomingHttpHeaders} from 'node:http';
import type {Schema} from './scripted-model-schema.js';

type Part = {readonly type: string; readonly text?: string};

type Item = {
  readonly type?: string;
  readonly role?: string;
  readonly content?: readonly Part[];
  readonly output?: string | readonly Part[];
};

/** The parts of a Responses request that scripts look at. */
type Body = {
  readonly model: string;
  readonly instructions?: string;
  readonly input: readonly Item[];
  readonly tools?: readonly {readonly type: string; readonly name?: string}[];
  readonly reasoning?: {readonly effort?: string};
  readonly text?: {readonly format?: {readonly schema?: Schema}};
};

/** One request to the scripted model. */
export type Call = {
  /** The title of the output schema, or '' when there is none. */
  readonly role: string;
  /** The prompt of this turn. */
  readonly prompt: string;
  readonly cwd: string;
  readonly threadId: string;
  readonly model: string;
  readonly effort: string | undefined;
  /** How many tool results this turn has had so far. */
  readonly step: number;
  readonly lastToolOutput: string;
  readonly bytes: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Body;
};

// What Codex itself says in the user's name.
const FROM_CODEX = /^(<environment_context>|<turn_aborted>|<\/?image\b|# AGENTS\.md instructions)/;

const textsOf = (parts: readonly Part[] = []): string[] => parts.flatMap(part => part.text ?? []);
const userTexts = (item: Item): string[] => (item.role === 'user' ? textsOf(item.content) : []);
const promptOf = (item: Item): string =>
  userTexts(item)
    .filter(text => !FROM_CODEX.test(text))
    .join('\n');

export function readCall(raw: Buffer, headers: IncomingHttpHeaders): Call {
  const body: Body = JSON.parse(raw.toString());
  let prompt = '';
  let cwd = '';
  let outputs: string[] = [];
  for (const item of body.input) {
    const context = userTexts(item).find(text => text.startsWith('<environment_context>'));
    cwd = context?.match(/<cwd>(.*?)<\/cwd>/)?.[1] ?? cwd;
    if (promptOf(item)) [prompt, outputs] = [promptOf(item), []];
    if (item.type?.endsWith('_call_output')) {
      outputs.push(typeof item.output === 'string' ? item.output : textsOf(item.output).join('\n'));
    }
  }
  return {
    role: body.text?.format?.schema?.title ?? '',
    prompt,
    cwd,
    threadId: String(headers['thread-id']),
    model: body.model,
    effort: body.reasoning?.effort,
    step: outputs.length,
    lastToolOutput: outputs.at(-1) ?? '',
    bytes: raw.length,
    headers,
    body,
  };
}
