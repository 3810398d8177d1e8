import {defaultPolicy} from '../../src/core/policy.js';
import type {Call, Reply} from '../../src/demo/scripted-model.js';
import {findBrowser} from '../../src/gates/frontend/target.js';

/** Browser tests need the system package `chromium`, and skip without it, except under CI. */
export const lacksChromium = !process.env.CI && !findBrowser({policy: defaultPolicy, env: process.env});

export const SERVER = `import {readFileSync} from 'node:fs';
import {createServer} from 'node:http';
createServer((request, response) => {
  if (request.url !== '/') return response.writeHead(404).end('Not here');
  response.writeHead(200, {'content-type': 'text/html'}).end(readFileSync('index.html'));
}).listen(process.env.PORT, '127.0.0.1');
`;

export const DEV_SERVER = {command: 'node server.mjs', url: 'http://127.0.0.1:$PORT'};

/** A page whose button runs this script. */
export const cart = (onClick: string, more = '') =>
  `<!doctype html><link rel="icon" href="data:,"><h1>Cart</h1><button>Add</button><output>0 items</output>${more}
<script>document.querySelector('button').onclick = () => { ${onClick} };</script>\n`;

export const COUNTS = `document.querySelector('output').textContent = '1 item';`;

export const call = (tool: string, input = {}): Reply => ({tool: `mcp__harness_browser__${tool}`, input});

/** Calls a tool on the element of this role in the snapshot that the last tool gave. */
export const callOn =
  (tool: string, role: string, input = {}) =>
  ({lastToolOutput}: Call): Reply =>
    call(tool, {ref: new RegExp(`- ${role}[^[]*\\[(?:active\\] \\[)?ref=(\\w+)`).exec(lastToolOutput)?.[1], ...input});

/** The least that a verifier must do before it may say `works`. */
export const TRIES_THE_BUTTON = [
  call('open', {path: '/'}),
  callOn('click', 'button'),
  call('screenshot', {caption: 'After adding'}),
];
