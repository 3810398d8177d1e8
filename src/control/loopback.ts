import {BlockList, isIP} from 'node:net';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** A host as it is written outside a URL: lower case, with no brackets and no final dot. */
export const bareHost = (host: string): string => host.toLowerCase().replace(/^\[|[\].]$/g, '');

export function isLoopback(host: string): boolean {
  const name = bareHost(host);
  const family = isIP(name);
  return family ? LOOPBACK.check(name, family === 6 ? 'ipv6' : 'ipv4') : /(^|\.)localhost$/.test(name);
}

/** Listened on, it means every address of this machine; connected to, it means this machine. */
export const isUnspecified = (host: string): boolean => ['0.0.0.0', '::'].includes(bareHost(host));
