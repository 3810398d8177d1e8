// Runs inside a dev server's sandbox, whose loopback nothing outside can reach: starts the server, and carries
// connections to it as HTTP/2 streams over stdin and stdout. Arguments: the port, and the shell command.
import {spawn} from 'node:child_process';
import {createServer} from 'node:http2';
import {connect} from 'node:net';
import {Duplex} from 'node:stream';

const [ownPort, command] = process.argv.slice(2);
const LOOPBACK = [
  {address: '127.0.0.1', family: 4},
  {address: '::1', family: 6},
];

const dial = port =>
  new Promise(resolve => {
    const lookup = (_name, _options, found) => setImmediate(found, null, LOOPBACK);
    const socket = connect({host: 'localhost', port: Number(port), autoSelectFamily: true, lookup, noDelay: true});
    socket.on('connect', () => resolve(socket)).on('error', () => resolve(undefined));
  });

function fail(message) {
  process.stderr.write(`${message}\n`, () => process.exit(1));
}

async function carry(stream, {':method': method, ':authority': authority}) {
  stream.on('error', () => {});
  if (method === 'DELETE') return fail('Stopped by harness.');
  const socket = await dial(authority.split(':')[1]);
  if (stream.destroyed) return socket?.destroy();
  stream.respond({':status': socket ? 200 : 502}, {endStream: !socket});
  if (!socket) return;
  stream.on('close', () => socket.destroy()).pipe(socket);
  // However the server hangs up, what it has sent is still delivered.
  socket.on('close', () => stream.end().resume()).pipe(stream);
}

// Where the loopback is the machine's own, that server would be judged in the place of this tree's.
if (await dial(ownPort)) fail(`Another program already listens on port ${ownPort}.`);
else {
  // A command that succeeds may have left its server running in the background.
  spawn(command, {shell: true, stdio: ['ignore', 2, 2]}).on('exit', (code, signal) => {
    if (code !== 0) fail(`The command ended with ${signal ?? `status ${code}`}.`);
  });
  createServer()
    .on('stream', carry)
    .emit('connection', Duplex.from({readable: process.stdin, writable: process.stdout}));
}
