import signAsApp from 'universal-github-app-jwt';
import {HarnessError} from '../core/errors.js';
import type {App} from './login.js';
import {type Line, send} from './send.js';

export type Issued = {readonly token: string; readonly expiresAt: number};

/** A token of the App's installation on a repository. It lasts an hour. */
export async function installationToken(line: Line, {id, key}: App, repo: string): Promise<Issued> {
  const {token: jwt} = await signAsApp({id, privateKey: key}).catch(() => {
    throw new HarnessError({
      code: 'github-login',
      message: 'GITHUB_APP_PRIVATE_KEY is not an RSA private key.',
      next: "Set it to the content of the App's .pem file, then try again.",
    });
  });
  const {api} = line.site;
  const installation = (await send(line, {url: `${api}/repos/${repo}/installation`, token: jwt})).data as {id: number};
  const url = `${api}/app/installations/${installation.id}/access_tokens`;
  const issued = (await send(line, {method: 'POST', url, token: jwt})).data as {token: string; expires_at: string};
  return {token: issued.token, expiresAt: Date.parse(issued.expires_at)};
}
