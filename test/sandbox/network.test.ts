import {createServer} from 'node:net';
import {join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {diagnose} from '../../src/sandbox/diagnose.js';
import {writeFiles} from '../support/world.js';
import {sandboxWorld, serve} from './support.js';

const linux = process.platform === 'linux';
const get = (url: string) => `node get.js ${url}`;
const through = (url: string) => `node get.js ${url} $HTTP_PROXY`;
const GET = `const [url, proxy] = process.argv.slice(2);
  require('http').get(proxy ?? url, proxy ? {path: url, headers: {host: new URL(url).host}} : {}, reply => {
    process.exitCode = reply.statusCode === 200 ? 0 : 1;
    reply.pipe(process.stdout);
  });`;

async function networkWorld(project = {}) {
  const world = sandboxWorld(project);
  writeFiles(world.dir, {'get.js': GET});
  const seen: string[] = [];
  const {url, port} = await serve((request, reply) => reply.end(`served ${seen.push(request.url as string)}`));
  return {...world, url, port, seen};
}

test.each([true, false])('commands can spawn and serve on a loopback of their own (network: %s)', async network => {
  const {run, dir} = await networkWorld();
  writeFiles(dir, {
    'own.js': `const server = require('http').createServer((_, reply) => reply.end('own')).listen(0, '127.0.0.1', () =>
      require('child_process').exec('node get.js http://127.0.0.1:' + server.address().port, (_, out) => {
        console.log(out, require('child_process').execSync('echo sync').toString());
        process.exit();
      }));`,
  });
  expect((await run('node own.js', {network})).output).toBe('own sync');
});

test.runIf(linux)("the machine's own servers are out of reach, and the denial names the setting", async () => {
  const {run, url, port, seen, dir} = await networkWorld();
  const [direct, proxied] = [await run(get(url)), await run(through(url))];
  expect(seen).toEqual([]);
  expect(diagnose(direct.output, direct, dir)?.message).toContain(`port ${port}`);
  expect(diagnose(proxied.output, proxied, dir)).toMatchObject({
    message: expect.stringContaining('reach 127.0.0.1'),
    next: expect.stringContaining('`network: host`'),
  });
});

test('`network: host` reaches them, but not for a role without network', async () => {
  const {run, url} = await networkWorld({network: 'host'});
  expect((await run(get(url))).output).toBe('served 1');
  expect((await run(through(url), {network: false})).output).toContain('blocked');
});

test('`hosts` opens a host, and `network: off` closes it again', async () => {
  const {run, url} = await networkWorld({hosts: ['http://127.0.0.1:1/any/']});
  expect((await run(through(url))).output).toBe('served 1');
  expect((await run(through(url), {}, {project: {hosts: ['127.0.0.1'], network: 'off'}})).output).toContain('blocked');
});

test("the user's registries are allowed: one on this machine for set-up only", async () => {
  const {run, root, env, repo, url} = await networkWorld();
  writeFiles(root, {
    'user/.npmrc': `registry=${url}\r\n; registry=https://old.example\r\nproxy=http://proxy.example\r\n`,
    'user/.config/pip/pip.conf': '[global]\nindex-url = https://me:plum@pip.example/simple\n',
  });
  repo.write({'.npmrc': '@shop:registry=https://npm.shop.example\n'});
  env.GOPROXY = 'https://go.example,direct';

  const check = await run(through(url));

  expect(check.hosts?.filter(host => host.endsWith('.example')).sort()).toEqual([
    'go.example',
    'npm.shop.example',
    'pip.example',
  ]);
  expect(check.output).toContain('blocked');
  expect((await run(through(url), {purpose: 'setup'})).output).toBe('served 1');
});

test("an allowed host is reached through the service's own proxy", async () => {
  const {run, env, url, seen} = await networkWorld({hosts: ['registry.test']});
  env.HTTP_PROXY = url;
  expect((await run(through('http://registry.test/left-pad'))).output).toBe('served 1');
  expect(seen).toEqual(['http://registry.test/left-pad']);
});

test.runIf(linux)('Unix sockets need `unix_sockets`, and even then the SSH agent is hidden', async () => {
  const {run, root, env, dir} = sandboxWorld();
  env.SSH_AUTH_SOCK = join(root, 'agent');
  const agent = createServer().listen(env.SSH_AUTH_SOCK);
  onTestFinished(() => void agent.close());
  const listen = `node -e "net.createServer().listen(process.env.TMPDIR + '/s', process.exit)"`;
  const connect = `node -e "net.connect('${env.SSH_AUTH_SOCK}', process.exit)"`;
  const allowing = {project: {unix_sockets: true}};

  const refused = await run(listen);

  expect(diagnose(refused.output, refused, dir)?.next).toContain('`unix_sockets: true`');
  expect((await run(listen, {}, allowing)).code).toBe(0);
  expect((await run(connect, {}, allowing)).output).toMatch(/connect E/);
});

test.each([
  [
    'psql: error: connection to server on socket "/run/.s.PGSQL.5432" failed: could not create socket: Operation not permitted',
    'Unix sockets',
  ],
  [
    '  _socket.socket.__init__(self, family)\n  ~~~^^^\nPermissionError: [Errno 1] Operation not permitted',
    'Unix sockets',
  ],
  ['  os.setuid(0)\nPermissionError: [Errno 1] Operation not permitted', undefined],
  ['URLError: <urlopen error Tunnel connection failed: 403 Forbidden>', 'does not name'],
  ['GET https://models.example/a: 403\nOSError: Tunnel connection failed: 403 Forbidden', 'reach models.example'],
  ['expected 200, got 403 Forbidden', undefined],
])('the cause of %j', (output, cause) => {
  const ending = {code: 1, timedOut: false, hidden: [], hosts: [], profile: 'harness'};
  expect(diagnose(output, ending, '/work')?.message).toEqual(cause && expect.stringContaining(cause));
});
