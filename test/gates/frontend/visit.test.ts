import {expect, test} from 'vitest';
import type {Project} from '../../../src/core/generated/types.js';
import {withCheckout} from '../../../src/gates/checkout/checkout.js';
import {startDevServer} from '../../../src/gates/frontend/dev-server.js';
import {findBrowser, type Target, targetOf} from '../../../src/gates/frontend/target.js';
import {visit} from '../../../src/gates/frontend/visit.js';
import {policyWith} from '../../runtime/rig.js';
import {serve} from '../../sandbox/support.js';
import {DEV_SERVER, SERVER} from '../../support/browser.js';
import {type Files, makeWorld, writeFiles} from '../../support/world.js';
import {gateWorld} from '../gate-world.js';

/** None of these gets as far as a page, so any program will do for the browser. */
async function change(edits: Files, project: Project = {}, frontend = {}) {
  const world = gateWorld({'server.mjs': SERVER, 'index.html': 'Old'}, {dev_server: DEV_SERVER, ...project});
  const stop = new AbortController();
  const policy = policyWith({tools: {frontend: {browser: 'true', ...frontend}}});
  const {scope, base, workspace, edit} = await world.startRun({}, {policy, signal: stop.signal});
  const {tree} = await edit(edits);
  const look = () => visit(scope, {workspace, base, tree}, () => expect.unreachable('No turn should be taken'));
  return {scope, base, tree, stop, look};
}

test('a dev server that the change broke is broken, with its output for the repair', async () => {
  const {look} = await change({'server.mjs': 'throw new Error("no routes");\n'});

  expect(await look()).toMatchObject({
    verdict: 'broken',
    blockers: [expect.stringMatching(/starts on the base.*\$ node server\.mjs.*no routes/s)],
    files: [{kind: 'log'}],
  });
});

test.each([
  ['is missing', 'vite-not-installed', {}, /vite-not-installed was not found.*Install it/],
  ['never listens', 'sleep 600', {start_timeout: '100ms'}, /Nothing listened on port \d+ within 100ms.*`url`/s],
])('a dev server that %s on the base too is unavailable', async (_how, command, frontend, says) => {
  const {look} = await change({'index.html': 'New'}, {dev_server: {...DEV_SERVER, command}}, frontend);

  expect(await look()).toMatchObject({verdict: 'unavailable', blockers: [expect.stringMatching(says)]});
});

test("on the machine's own network, another program on the port is not taken for the dev server", async () => {
  const {url} = await serve((_request, response) => response.end('Another tree'));
  const {look} = await change({'index.html': 'New'}, {network: 'host', dev_server: {...DEV_SERVER, url}});

  expect(await look()).toMatchObject({verdict: 'unavailable', summary: expect.stringContaining('already listens')});
});

test('an address elsewhere and a missing browser are refused before anything starts', async () => {
  const {scope} = await change({});
  const at = (url: string) => targetOf({...scope, project: {dev_server: {...DEV_SERVER, url}}});

  for (const url of ['https://shop.invalid', 'localhost:$PORT', 'http://127.0.0.1:$UNSET']) {
    expect(await at(url)).toMatchObject({code: 'dev-server-url'});
  }
  const policy = policyWith({tools: {frontend: {browser: '~/no-chrome'}}});
  expect(await targetOf({...scope, policy})).toMatchObject({
    code: 'no-browser',
    message: expect.stringContaining('~/no-chrome'),
  });
});

test('the browser is found on PATH, or where the setting says', () => {
  const {root, env} = makeWorld();
  writeFiles(root, {'bin/chromium': 'not a program', 'bin/google-chrome': '#!/bin/sh\n', 'user/brave': '#!/bin/sh\n'});
  const find = (browser: string | null) =>
    findBrowser({policy: policyWith({tools: {frontend: {browser}}}), env: {...env, PATH: `${root}/bin`}});

  expect([find(null), find('~/brave'), find('brave')]).toEqual([
    `${root}/bin/google-chrome`,
    `${root}/user/brave`,
    undefined,
  ]);
});

test('the tunnel carries a large page of exactly this tree, and an abort ends the server', async () => {
  const page = 'New '.repeat(500_000);
  const {scope, base, tree, stop} = await change({'index.html': page});
  const target = (await targetOf(scope)) as Target;

  await withCheckout(scope, {base, logs: false}, async checkout => {
    await checkout.hold(tree);
    const server = await startDevServer(checkout, target, () => {});
    const stream = await server.dial(target.port);
    stream?.write('GET / HTTP/1.0\r\n\r\n');
    expect((await stream?.toArray())?.join('').endsWith(page)).toBe(true);
    expect(await server.dial(target.port + 1)).toBeUndefined();

    stop.abort(new Error('Aborted by a person'));
    await expect(server.stop()).rejects.toThrow('Aborted by a person');
    expect(await server.dial(target.port)).toBeUndefined();
  });
});
