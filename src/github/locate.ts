import {readConfig} from '../git/config.js';
import {type Place, withoutCredentials} from '../git/git.js';
import {type Remote, remoteOf} from '../git/remote.js';
import {HOW_TO_LOG_IN, type Login, loginFor} from './login.js';
import {type Address, addressOf, isKnownSite, type Site, siteOf} from './site.js';

/** Where a checkout is on GitHub. */
export type Location = {
  readonly site: Site;
  readonly login: Login;
  /** The remote that runs start from. */
  readonly origin: Remote;
  /** The remote that branches go to, and its `owner/name`. */
  readonly push: Remote & {readonly repo: string};
  /** Other repositories of the checkout, one of which the pushed one may be a fork of. */
  readonly upstreams: readonly Address[];
};

/** Why a checkout has no GitHub to talk to. `next` is there when logging in would help. */
export type Nowhere = {readonly why: string; readonly next?: string};

/** Offline, and without loading the client. */
export async function locate(place: Place): Promise<Location | Nowhere> {
  const [origin, settings] = await Promise.all([
    remoteOf(place),
    readConfig(place, '^remote\\.(pushdefault|.+\\.url)$'),
  ]);
  if (!origin) return {why: 'The repository has no remote'};
  const urlOf = (name: string): string | undefined => settings.find(([key]) => key === `remote.${name}.url`)?.[1];
  const name = new Map(settings).get('remote.pushdefault') ?? origin.name;
  const url = withoutCredentials(urlOf(name) ?? '');
  const address = addressOf(url);
  const elsewhere = {why: `The remote ${name} is not on GitHub`};
  if (!address) return elsewhere;
  const site = siteOf(address.host, place.env);
  if (!site) return {why: 'GITHUB_API_URL is not an HTTP address', next: 'Correct it, or unset it.'};
  const login = await loginFor(site, place.env);
  if (!login) return isKnownSite(site) ? {why: `There is no login for ${site.host}`, next: HOW_TO_LOG_IN} : elsewhere;
  const upstreams = [urlOf('upstream') ?? '', origin.url].flatMap(other => addressOf(other) ?? []);
  return {site, login, origin, push: {name, url, repo: address.repo}, upstreams};
}
