import {execFileSync} from 'node:child_process';
import {createSocket} from 'node:dgram';
import {once} from 'node:events';
import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {serve} from '../sandbox/support.js';
import {COUNTS, call, callOn, cart, DEV_SERVER, lacksChromium, SERVER, TRIES_THE_BUTTON} from '../support/browser.js';
import {held, judged, scenario, until, writes} from '../support/scenario.js';

async function shop(files = {}, roles = ['frontend-qa']) {
  const world = await scenario({
    files: {'server.mjs': SERVER, 'index.html': '<h1>Cart</h1>\n', ...files},
    project: {dev_server: DEV_SERVER},
    policies: {routing: {modes: {fast: {roles}}}},
  });
  const verdicts = (id: string) =>
    world.events(id).flatMap(({verdict}) => (verdict?.gate === 'frontend-qa' ? [verdict] : []));
  /** What the verifier's tools told it, call by call. */
  const told = () =>
    world.model.calls.filter(({role, step}) => role === 'frontend-qa' && step > 0).map(call => call.lastToolOutput);
  return {...world, verdicts, told};
}

const withChromium = test.skipIf(lacksChromium);

withChromium('a button that throws is caught whatever the model says, is repaired, and passes', async () => {
  const oldFault = '<a href="#" onclick="help.show()">Help</a>';
  const {model, json, verdicts, told, runFile} = await shop({'index.html': oldFault}, ['frontend-qa', 'reviewer']);
  model.says(
    'implementer',
    writes({'index.html': cart('basket.add();', oldFault)}),
    writes({'index.html': cart(COUNTS, oldFault)}),
  );
  const [opens, ...tries] = TRIES_THE_BUTTON;
  model.says(
    'frontend-qa',
    [opens, callOn('click', 'link'), ...tries, judged('works')],
    [opens, ...tries, judged('works')],
  );

  const run = await json('run', 'Add a button to the cart');

  expect(run).toMatchObject({state: 'completed', mode: 'fast'});
  const [caught, passed] = verdicts(run.id);
  expect([caught.verdict, passed.verdict, passed.tree]).toEqual(['broken', 'works', run.tree]);
  expect(model.turns('implementer')[1].prompt).toMatch(/open \/;.*click button "Add".*basket is not defined/s);
  expect(caught.blockers.join()).not.toContain('help is not');
  expect(caught.evidence.at(-1)).toMatch(/On the base too.*help is not defined/);
  const files = (folder: string) => readdirSync(runFile(run.id, folder));
  expect(files('context-manifests')).toEqual(files('role-requests'));
  expect(told().at(-2)).toContain('1 item');
  expect(told().at(-1)).toContain('"type":"image"');
  const [first, second] = model.turns('frontend-qa');
  expect(first.threadId).not.toBe(second.threadId);
  expect(JSON.stringify(first.body)).toContain('Replace a field');

  expect(passed.evidence).toEqual(expect.arrayContaining(['open /', 'click button "Add"']));
  expect(passed.files.map(({kind}) => kind)).toEqual(['screenshot', 'record', 'log']);
  const [picture, record] = passed.files.map(({path}) => readFileSync(runFile(run.id, path), 'latin1'));
  expect(picture.slice(1, 4)).toBe('PNG');
  expect(record).toMatch(/"request".*GET http:\S+ 200.*"load".*"interaction".*"screenshot"/s);
});

withChromium('works with no evidence is refused, and never becomes a pass', async () => {
  const {model, json, verdicts, events, setPolicy} = await shop();
  setPolicy('recovery', {output_repairs: 1});
  model.says('implementer', writes({'index.html': cart(COUNTS)}));
  const boast = {json: {...judged('works').json, evidence: ['I clicked the button']}};
  const onAnErrorPage = [call('open', {path: '/missing'}), call('press', {key: 'Tab'})];
  model.says('frontend-qa', [...onAnErrorPage, call('screenshot', {caption: 'Fine'}), boast], [boast]);

  const run = await json('run', 'Add a button to the cart');

  const refusals = events(run.id).filter(({type}) => type === 'output.invalid');
  expect(new Set(refusals.map(({problem}) => problem))).toEqual(
    new Set(['the verdict is works, yet the browser recorded no page load']),
  );
  expect(model.turns('frontend-qa')[1].prompt).toMatch(/no page load.*Check again.*harness_browser/s);
  expect(verdicts(run.id)).toMatchObject([{verdict: 'unavailable', evidence: []}]);
  expect(run.stages).toContainEqual({name: 'frontend-qa', status: 'unavailable'});
});

test('with no dev server, or a browser that does not run, the verdict is unavailable and costs no turn', async () => {
  const {model, json, verdicts, setProject, setPolicy, repo} = await shop({
    'no-browser': '#!/bin/sh\necho "libnss3 is missing" >&2\nexit 1\n',
  });
  model.says('implementer', writes({'index.html': cart(COUNTS)}));
  setPolicy('tools', {frontend: {browser: join(repo.dir, 'no-browser')}});
  const noBrowser = await json('run', 'Add a button');
  setPolicy('tools', {frontend: {browser: 'no-such-browser'}});
  expect((await json('doctor')).checks.at(-1)).toMatchObject({name: 'browser', ok: false});
  setProject({});
  // The writer's turn reaches a ceiling, which holds up models only.
  setPolicy('service', {tokens: {overall: {day: noBrowser.tokens + 1}}});
  const noServer = await json('run', 'Add a button again');

  expect([noBrowser.state, noServer.state]).toEqual(['completed', 'completed']);
  expect([...verdicts(noBrowser.id), ...verdicts(noServer.id)]).toMatchObject([
    {verdict: 'unavailable', blockers: [expect.stringMatching(/libnss3 is missing.*frontend\.browser/)]},
    {verdict: 'unavailable', blockers: [expect.stringMatching(/no dev server.*Add `dev_server/)]},
  ]);
  expect(model.roles()).not.toContain('frontend-qa');
});

/** The process and all that descend from it. */
function family(pid: number) {
  const rows = execFileSync('ps', ['axww', '-o', 'pid=,ppid=,command='], {encoding: 'utf8'}).trim().split('\n');
  const all = rows.map(row => row.trim().split(/\s+/)).map(([id, parent, ...words]) => ({id, parent, words}));
  const found = all.filter(({id}) => id === String(pid));
  for (const {id} of found) found.push(...all.filter(({parent}) => parent === id));
  return found.map(({id, words}) => ({id, command: words.join(' ')}));
}

const living = (ids: string[]) =>
  execFileSync('ps', ['ax', '-o', 'pid=,stat='], {encoding: 'utf8'})
    .split('\n')
    .map(row => row.trim().split(/\s+/))
    .filter(([id, state]) => ids.includes(id) && !state.startsWith('Z'));

withChromium('a page reaches only its own server, its secrets are masked, and SIGKILL leaves nothing', async () => {
  const secret = 'only-for-the-shop-4f9a2c7e1b';
  const {model, start, told, repo, root, home, setPolicy} = await shop({
    '.gitignore': '.env\n',
    '.worktreeinclude': '.env\n',
    'server.mjs': SERVER.replace("readFileSync('index.html')", "readFileSync('index.html') + readFileSync('.env')"),
  });
  repo.write({'.env': `SHOP_TOKEN=${secret}\n`});
  // With no sandbox around it, only the browser's own fence holds the page in, and only the tether ends it.
  setPolicy('tools', {sandbox: {enabled: false}});
  let reached = 0;
  const neighbour = await serve((_request, response) => response.end());
  neighbour.server.on('connection', () => reached++);
  const datagrams = createSocket('udp4').on('message', () => reached++);
  await once(datagrams.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void datagrams.close());
  const wanders = `console.log(document.body.innerText);
    fetch('${neighbour.url}/fetch', {mode: 'no-cors'}).catch(() => {});
    new WebSocket('ws://localhost:${neighbour.port}');
    const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:127.0.0.1:${datagrams.address().port}'}]});
    peer.createDataChannel('chat');
    peer.setLocalDescription();`;
  const form = '<input aria-label="Note"><select><option>Small<option>Large</select>';
  model.says('implementer', writes({'index.html': cart(wanders, form)}));
  const verifier = held(judged());
  model.says('frontend-qa', [
    call('open', {path: neighbour.url}),
    call('open', {path: `file://${root}/user/.gitconfig`}),
    call('open', {path: '/', width: 400}),
    callOn('click', 'button'),
    callOn('type', 'textbox', {text: 'Gift'}),
    callOn('type', 'combobox', {text: 'Large'}),
    call('screenshot', {caption: 'The form'}),
    call('console'),
    verifier.step,
  ]);

  const {child} = start(['run', 'Add a form']);
  await until(() => verifier.arrivals > 0);

  const [other, file, , , , chosen, , logged] = told();
  for (const refused of [other, file]) expect(refused).toContain('Only pages of http://127.0.0.1:');
  expect(chosen).toMatch(/Gift.*Large\\" \[selected\]/s);
  expect(logged).toContain(`[outside] GET ${neighbour.url}/fetch`);
  expect(logged).toContain('[secret]');
  expect(reached).toBe(0);
  expect(told().join()).not.toContain(secret);
  const records = execFileSync('find', [home.runs, '-name', 'browser.jsonl', '-exec', 'cat', '{}', '+']);
  expect(String(records)).toMatch(/\[secret\].*type \\"Gift\\" into textbox/s);

  const started = family(child.pid as number);
  expect(started.map(({command}) => command).join('\n')).toMatch(/(?=.*--headless)(?=.*node server\.mjs)/s);
  child.kill('SIGKILL');
  await until(() => living(started.map(({id}) => id)).length === 0);
});
