import {once} from 'node:events';
import {mkdirSync, writeFileSync} from 'node:fs';
import {createServer, type IncomingMessage, type ServerResponse} from 'node:http';
import type {AddressInfo} from 'node:net';
import {join} from 'node:path';
import {buffer} from 'node:stream/consumers';
import {pipeline} from 'node:stream/promises';
import {messageOf} from '../core/errors.js';
import {type Call, readCall} from './scripted-model-call.js';
import {type Refusal, type Reply, streamOf} from './scripted-model-reply.js';
import {schemaFault} from './scripted-model-schema.js';

export type {Call, Reply};

/** Asked once per request. After a tool reply it is asked again with `step` one higher. */
export type Script = (call: Call) => Reply | undefined | Promise<Reply | undefined>;

export type ScriptedModel = {readonly url: string; readonly calls: Call[]; close(): Promise<void>};

const badRequest = (code: string, message: string): Refusal => ({
  status: 400,
  body: {error: {type: 'invalid_request_error', code, message}},
});

/**
 * Stands in for the Responses API on loopback, so that the real Codex binary can work with no account.
 * With `record: false`, `calls` stays empty and no request is kept.
 */
export async function startScriptedModel(script: Script, {record = true} = {}): Promise<ScriptedModel> {
  const calls: Call[] = [];

  async function answer(request: IncomingMessage): Promise<Refusal | Iterable<string> | 'hang'> {
    if (request.method !== 'POST' || request.url?.split('?')[0] !== '/v1/responses') return {status: 404};
    const call = readCall(await buffer(request), request.headers);
    if (record) calls.push(call);
    const schema = call.body.text?.format?.schema;
    const fault = schema && schemaFault(schema);
    if (fault) return badRequest('invalid_json_schema', `Invalid schema for response_format: ${fault}`);
    const reply = await script(call);
    if (!reply) throw new Error(`no reply for step ${call.step} of ${call.role}`);
    if ('status' in reply) return reply;
    return 'hang' in reply ? 'hang' : streamOf(reply, call);
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // Codex shows the text of a 400 and does not retry it, so a mistake in a script is easy to see.
    const result = await answer(request).catch(error => badRequest('script', `Scripted model: ${messageOf(error)}`));
    if (result !== 'hang' && 'status' in result) {
      const {status, headers, body = {}} = result;
      response.writeHead(status, {'content-type': 'application/json', ...headers});
      response.end(typeof body === 'string' ? body : JSON.stringify(body));
      return;
    }
    response.writeHead(200, {'content-type': 'text/event-stream'}).flushHeaders();
    if (result !== 'hang') await pipeline(result, response);
  }

  // An agent that is stopped hangs up in the middle of a reply.
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = (): Promise<void> => new Promise(resolve => server.close(() => resolve()).closeAllConnections());
  return {url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, calls, close};
}

/** Makes `dir` a CODEX_HOME whose provider is the scripted model, with no key and no other traffic. Returns `dir`. */
export function writeCodexHome(dir: string, url: string): string {
  const lines = [
    'model_provider = "scripted"',
    'check_for_update_on_startup = false',
    'analytics.enabled = false',
    'feedback.enabled = false',
    'features.apps = false',
    'features.plugins = false',
    '',
    '[model_providers.scripted]',
    'name = "Scripted model"',
    `base_url = "${url}/v1"`,
    'wire_api = "responses"',
    'request_max_retries = 0',
    'stream_max_retries = 0',
  ];
  mkdirSync(dir, {recursive: true});
  writeFileSync(join(dir, 'config.toml'), `${lines.join('\n')}\n`);
  return dir;
}
