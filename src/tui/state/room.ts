import type {Control, Handoff} from '../../control/types.js';
import {toProblem} from '../../core/errors.js';
import type {Notice, Reading, State} from './state.js';

/** The service, as far as a control room that embeds it has a say. */
export type EmbeddedService = {
  /** It started with this room, and no other room is open. */
  isOursAlone(): Promise<boolean>;
  /** Starts it if it is stopped. */
  revive(): void;
  keep(): Promise<void>;
  stop(): Promise<void>;
};

/** What the screen asks of the terminal and the process around it. */
export type Host = {
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string;
  /** Lends the terminal to a program. */
  run(program: Handoff, options: {pauseOnFailure: boolean}): Promise<void>;
  edit(text: string): Promise<string>;
  openUrl(url: string): Promise<boolean>;
  copy(text: string): void;
  suspend(): Promise<void>;
  repaint(): void;
  /** Passes a key on to the Ink component that has the focus. */
  forward(sequence: string): void;
  /** `farewell` is printed once the terminal is restored. */
  close(farewell?: string): void;
};

/** The state lives outside React, so that each key sees what the last one did, however fast they come. */
export type Room = {
  readonly control: Control;
  readonly host: Host;
  readonly state: State;
  /** Absent when whoever opened the room manages the service. */
  service?: EmbeddedService;
  /** Settles once every action asked for so far has. */
  acting?: Promise<unknown>;
  set(change: Partial<State>): void;
  subscribe(listener: (before: State) => void): () => void;
};

export function createRoom(control: Control, host: Host, state: State): Room {
  const listeners = new Set<(before: State) => void>();
  const room = {
    control,
    host,
    state,
    set(change: Partial<State>): void {
      const before = room.state;
      if (Object.entries(change).every(([key, value]) => before[key as keyof State] === value)) return;
      room.state = {...before, ...change};
      for (const listener of listeners) listener(before);
    },
    subscribe(listener: (before: State) => void): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  return room;
}

export function setReading(room: Room, change: Partial<Reading>): void {
  if (room.state.reading) room.set({reading: {...room.state.reading, ...change}});
}

export const notify = (room: Room, tone: Notice['tone'], text: string): void => room.set({notices: [{tone, text}]});

export function explain(error: unknown): string {
  const {message, next} = toProblem(error);
  return `${message} ${next}`;
}

/** Does something for the person, and shows why if it fails. */
export function attempt(room: Room, work: () => unknown): void {
  (async () => work())().catch(error => notify(room, 'error', explain(error)));
}
