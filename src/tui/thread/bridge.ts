import type {MessagePort, Worker} from 'node:worker_threads';
import {HarnessError, toProblem} from '../../core/errors.js';
import type {Problem} from '../../core/generated/types.js';

type Port = MessagePort | Worker;
type Call = {readonly id: number; readonly method: string; readonly args: unknown[]};
type Reply =
  | {readonly changed: true}
  | {readonly id: number; readonly problem: Problem}
  | {readonly id: number; readonly value: unknown}
  | {readonly id: number; readonly method: string; readonly fields: Record<string, unknown>};
type Watchable = {watch(listener: () => void): () => void};

/** Views that are read again and again. Only their changed fields cross, and the rest keep their identity. */
const POLLED = ['board', 'overlap'];

/** Answers calls from another thread. A target that cannot be opened refuses each call with the reason. */
export function serve(port: Port, open: () => Watchable): void {
  const target = Promise.resolve().then(() => {
    const opened = open();
    opened.watch(() => port.postMessage({changed: true} satisfies Reply));
    return opened as unknown as Record<string, (...args: unknown[]) => unknown>;
  });
  target.catch(() => {});
  const sent = new Map<string, string>();
  const isNews = (name: string, value: unknown): boolean => {
    const [before, now] = [sent.get(name), JSON.stringify(value)];
    sent.set(name, now);
    return before !== now;
  };
  port.on('message', async ({id, method, args}: Call) => {
    try {
      const value = await (await target)[method]?.(...args);
      if (!POLLED.includes(method)) return port.postMessage({id, value} satisfies Reply);
      const news = Object.entries(value as object).filter(([name, field]) => isNews(`${method}.${name}`, field));
      port.postMessage({id, method, fields: Object.fromEntries(news)} satisfies Reply);
    } catch (error) {
      port.postMessage({id, problem: toProblem(error)} satisfies Reply);
    }
  });
}

/** The target that `serve` holds at the other end. Every method but `watch` is a call that crosses. */
export function connect<T extends Watchable>(port: Port): T {
  const waiting = new Map<number, {resolve: (value: unknown) => void; reject: (error: Error) => void}>();
  const listeners = new Set<() => void>();
  const views: Record<string, object> = {};
  let lastId = 0;

  port.on('message', (reply: Reply) => {
    if ('changed' in reply) {
      for (const listener of listeners) listener();
      return;
    }
    const caller = waiting.get(reply.id);
    waiting.delete(reply.id);
    if ('problem' in reply) return caller?.reject(new HarnessError(reply.problem));
    if ('value' in reply) return caller?.resolve(reply.value);
    if (Object.keys(reply.fields).length > 0) views[reply.method] = {...views[reply.method], ...reply.fields};
    caller?.resolve(views[reply.method]);
  });

  const watch = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const call =
    (method: string) =>
    (...args: unknown[]): Promise<unknown> =>
      new Promise((resolve, reject) => {
        waiting.set(++lastId, {resolve, reject});
        port.postMessage({id: lastId, method, args} satisfies Call);
      });
  return new Proxy({} as T, {get: (_, method: string) => (method === 'watch' ? watch : call(method))});
}
