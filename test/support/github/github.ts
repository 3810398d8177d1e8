import {execFileSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {once} from 'node:events';
import {createServer, type IncomingMessage, type RequestListener} from 'node:http';
import type {AddressInfo} from 'node:net';
import {join} from 'node:path';
import {buffer} from 'node:stream/consumers';
import {onTestFinished} from 'vitest';
import {TOKENS} from '../made-up.js';
import type {makeWorld} from '../world.js';
import {answerGraphql} from './graphql.js';
import {answerRest, type Reply} from './rest.js';
import {gitHubState} from './state.js';

type World = Pick<ReturnType<typeof makeWorld>, 'root' | 'env'>;
/** `name` is the method and path, with the first word of a GraphQL request. */
export type Request = {name: string; authorization: string | undefined; status?: number};

async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Git over HTTP, from git's own server. Anyone may fetch, and pushing needs the token. */
function answerGit({root, env}: World, {method, headers}: IncomingMessage, url: URL, input: Buffer): Reply {
  const isKnown = headers.authorization === `Basic ${btoa(`x-access-token:${TOKENS.github}`)}`;
  if (url.href.includes('receive-pack') && !isKnown) return {status: 401, headers: {'www-authenticate': 'Basic'}};
  const cgi = {
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'scripted',
    REQUEST_METHOD: method,
    PATH_INFO: url.pathname.replace(/.*\.git/, '/remote.git'),
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: headers['content-type'],
  };
  const output = execFileSync('git', ['http-backend'], {env: {...env, ...cgi}, input, stdio: 'pipe'});
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  return {headers: Object.fromEntries(lines.map(line => line.split(': '))), body: output.subarray(end + 4)};
}

/**
 * A scripted GitHub on loopback, which becomes the repository's `origin` as acme/shop and the world's GITHUB_API_URL.
 * With `overHttp` git talks to it too; otherwise `insteadOf` leads from github.com to its bare repository.
 */
export async function scriptedGitHub(
  world: World,
  repo: {git: (...args: string[]) => string},
  {overHttp = false} = {},
) {
  const bare = join(world.root, 'remote.git');
  repo.git('clone', '-q', '--bare', '.', bare);
  const state = gitHubState(bare, world.env);
  const requests: Request[] = [];
  const hooks = {
    /** May answer in GitHub's place. */
    before: (_request: Request): Reply | undefined => undefined,
    /** Runs once a request has had its effect, and before its answer is sent. */
    after: async (_request: Request): Promise<unknown> => undefined,
  };

  const logsAt = await listen(({url, headers}, response) => {
    requests.push({name: 'GET log', authorization: headers.authorization});
    response.end(state.jobs.find(({id}) => `/${id}` === url)?.log);
  });

  async function answerApi({method = '', headers}: IncomingMessage, url: URL, input: Buffer): Promise<Reply> {
    if (headers.authorization !== `Bearer ${TOKENS.github}`) return {status: 401, body: {message: 'Bad credentials'}};
    const data = JSON.parse(input.toString() || '{}');
    if (url.pathname === '/graphql') return {body: await answerGraphql(state, data)};
    const reply = answerRest(state, method, url, data, logsAt);
    if (reply.status) return reply;
    const etag = `W/"${createHash('sha1').update(JSON.stringify(reply.body)).digest('hex')}"`;
    return headers['if-none-match'] === etag ? {status: 304} : {...reply, headers: {...reply.headers, etag}};
  }

  const origin: string = await listen(async (incoming, response) => {
    const url = new URL(incoming.url ?? '', origin);
    const input = await buffer(incoming);
    const kind = url.pathname === '/graphql' ? ` ${/query|mutation/.exec(input.toString().slice(10))}` : '';
    const request: Request = {
      name: `${incoming.method} ${url.pathname}${kind}`,
      authorization: incoming.headers.authorization,
    };
    requests.push(request);
    const {
      status = 200,
      headers,
      body,
    } = hooks.before(request) ??
    (url.pathname.includes('.git/') ? answerGit(world, incoming, url, input) : await answerApi(incoming, url, input));
    request.status = status;
    await hooks.after(request);
    response.writeHead(status, {...(!Buffer.isBuffer(body) && {'content-type': 'application/json'}), ...headers});
    response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });

  Object.assign(world.env, {GITHUB_API_URL: origin, GITHUB_TOKEN: TOKENS.github});
  repo.git('remote', 'add', 'origin', `${overHttp ? origin : 'https://github.com'}/acme/shop.git`);
  repo.git('config', '--global', `url.${bare}.insteadOf`, 'https://github.com/acme/shop.git');
  return Object.assign(state, {origin, bare, requests, hooks});
}
