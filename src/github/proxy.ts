import {EnvHttpProxyAgent, fetch} from 'undici';
import {HarnessError} from '../core/errors.js';
import type {Proxies} from './site.js';

const known = new Map<string, unknown>();

/** A `fetch` that goes through the proxies, of which Node's own takes no notice. */
export function fetchThrough(proxies: Proxies): unknown {
  const key = JSON.stringify(proxies);
  try {
    if (!known.has(key)) {
      const dispatcher = new EnvHttpProxyAgent(proxies);
      known.set(key, (url: string, init: object) => fetch(url, {...init, dispatcher}));
    }
    return known.get(key);
  } catch {
    // The address can hold a password, so it is not repeated.
    throw new HarnessError({
      code: 'bad-proxy',
      message: 'HTTPS_PROXY or HTTP_PROXY is not the address of a proxy.',
      next: 'Set it like http://proxy.example:3128, or unset it. Then try again.',
    });
  }
}
