import type {Choice, Problem, Role, Usage, Workspace} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';

/** One thing that an agent said or did. */
export type Activity = {
  readonly kind: 'message' | 'reasoning' | 'command' | 'edit' | 'tool' | 'warning';
  /** One line, such as `edit src/keys.ts` or `$ npm test`. */
  readonly text: string;
  /** The rest of it, such as a command's output. */
  readonly detail?: string;
  readonly failed?: boolean;
};

/** An MCP server of harness's own, which the agent starts and talks to over stdio. */
export type ToolServer = {readonly name: string; readonly argv: readonly string[]; readonly timeoutMs: number};

export type Turn = {
  /** Its row of policies/tools.yaml decides what the agent may do. */
  readonly role: Role;
  readonly workspace: Pick<Workspace, 'dir' | 'inPlace'>;
  readonly prompt: string;
  /** A folder of files that the user attached, which the agent may read. */
  readonly attachmentsDir?: string;
  /** Absolute paths of pictures to show the model. */
  readonly images: readonly string[];
  /** JSON Schema of the answer. The runtime passes it on; the caller checks the answer. */
  readonly schema: object;
  readonly choice: Choice;
  /** The thread to go on with, and all that it had used when it last reported. */
  readonly thread?: {readonly id: string; readonly usage: Usage};
  /** Forbids writing and the network whatever the role, for a turn that only restates an answer. */
  readonly answerOnly?: boolean;
  readonly tools?: ToolServer;
  /** Called as soon as the thread has an id, so that an interrupted turn can be resumed. */
  readonly onThread: (id: string) => void;
  /** Already masked and capped. */
  readonly onActivity: (activity: Activity) => void;
};

export type TurnOutcome =
  /** `usage` is what the thread used since it last reported. */
  | {readonly type: 'answered'; readonly text: string; readonly usage: Usage}
  | {readonly type: 'quota'; readonly message: string; readonly resetsAt: number | undefined}
  | {readonly type: 'login'; readonly problem: Problem}
  /** The runtime no longer has the thread. Nothing was sent to the model. */
  | {readonly type: 'thread-lost'};

export type Account = {
  /** What a usage limit pauses, such as `codex` or `codex:my-provider`. */
  readonly provider: string;
  /** For people: `ChatGPT login`, `API key`, `provider "mine"`. */
  readonly description: string;
  readonly problem: Problem | null;
  /** Changes when the user logs in again or edits the provider. */
  readonly stamp: string;
};

export type Setting = Pick<Scope, 'env' | 'policy'>;

/** An agent that can take a turn. The engine knows no other way to reach a model. */
export type Runtime = {
  readonly name: string;
  /** Who pays. Quick and offline: it is asked before every turn. */
  account(setting: Setting): Promise<Account>;
  /** The model behind a profile, and the host that serves it. Null leaves the choice to the user's own settings. */
  model(setting: Setting, profile: Choice['profile']): Promise<Pick<Choice, 'model' | 'effort' | 'host'>>;
  /**
   * Settles only when the agent's processes have gone. Rejects with the signal's reason on abort, and with a
   * classed HarnessError when the turn fails, stalls or passes its time limit.
   */
  run(scope: Scope, turn: Turn): Promise<TurnOutcome>;
  /** What a thread has used since it last reported, after a turn that failed or was cut short, if that can be told. */
  unreported(setting: Setting, thread: NonNullable<Turn['thread']>): Promise<Usage | undefined>;
  /** The command with which a person opens a thread in the agent's own interface, from the workspace. */
  resumeCommand(setting: Setting, threadId: string): string[];
};
