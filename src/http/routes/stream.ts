import {streamSSE} from 'hono/streaming';
import type {Item} from '../../control/api/news.js';
import {hasToken} from '../guards.js';
import type {Call, Route} from '../route.js';

function isAbout(item: Item, run: string | undefined): boolean {
  if (run === undefined || !('data' in item)) return true;
  return run === (item.kind === 'run' ? item.data.id : item.data.run);
}

async function answer({remote, c, query}: Call): Promise<Response> {
  // Hono answers HEAD by calling this and dropping the body, which would leave a reader that never goes.
  if (c.req.method === 'HEAD') return c.body(null, 200, {'Content-Type': 'text/event-stream'});
  const run = query.run && (await remote.run(query.run)).id;
  const items = await remote.news.read(c.req.header('last-event-id') || undefined, c.req.raw.signal);
  return streamSSE(c, async stream => {
    for await (const item of items) {
      // A stream must not outlast the token that opened it.
      if (!hasToken(c, remote)) return;
      if (item.kind === 'quiet') await stream.write(`id: ${item.id}\n\n`);
      else if (isAbout(item, run))
        await stream.writeSSE({id: item.id, event: item.kind, data: JSON.stringify('data' in item ? item.data : {})});
    }
  });
}

export const STREAM: Route = {
  method: 'get',
  path: '/events',
  summary: 'Server-sent events: `ready`, `event` (JournalEvent), `run` (RunView), `reset`; resumes from Last-Event-ID',
  query: ['run'],
  gives: 'text/event-stream',
  answer,
};
