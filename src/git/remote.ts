import {readConfig} from './config.js';
import {type Place, withoutCredentials} from './git.js';

export type Remote = {readonly name: string; readonly url: string};

/** `origin`, or else the first remote. The URL is as configured, before any `insteadOf`, less its credentials. */
export async function remoteOf(place: Place): Promise<Remote | null> {
  const remotes = (await readConfig(place, '^remote\\..+\\.url$')).map(([key, url]) => ({
    name: key.slice('remote.'.length, -'.url'.length),
    url: withoutCredentials(url),
  }));
  return remotes.find(remote => remote.name === 'origin') ?? remotes[0] ?? null;
}
