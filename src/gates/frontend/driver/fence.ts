import {once} from 'node:events';
import {type AddressInfo, connect, createServer} from 'node:net';
import {isHttp, type Launch, LOOPBACK_NAMES, portOf, portSocket} from './protocol.js';
import {splice} from './splice.js';

async function forward(dir: string, port: number): Promise<string[]> {
  const server = createServer({noDelay: true}, socket => splice(socket, connect(portSocket(dir, port))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return LOOPBACK_NAMES.map(name => `MAP ${name}:${port} 127.0.0.1:${(server.address() as AddressInfo).port}`);
}

/**
 * Chromium's switches that lead the dev server's ports to harness, and every other address nowhere. The resolver
 * sees numeric addresses too, and serves workers, WebSockets and redirects, which a page's own hooks would miss.
 */
export async function fence({dir, ports}: Launch): Promise<string[]> {
  const rules = await Promise.all(ports.map(port => forward(dir, port)));
  return [
    `--host-resolver-rules=${[...rules.flat(), 'MAP * ~NOTFOUND'].join(',')}`,
    '--no-proxy-server',
    '--disable-quic',
    // WebRTC sends datagrams without asking the resolver. Chrome and its headless shell each know one of these.
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  ];
}

export function isOutside(address: string, {ports}: Launch): boolean {
  const url = URL.parse(address);
  if (!isHttp(url)) return false;
  return !LOOPBACK_NAMES.includes(url.hostname) || !ports.includes(portOf(url));
}
