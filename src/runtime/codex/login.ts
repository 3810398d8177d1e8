import {join} from 'node:path';
import {readIfPresent} from '../../core/files.js';
import {hashOf} from '../../core/hash.js';
import {codexBinary} from '../../sandbox/binary.js';
import {spawn} from '../../sandbox/spawn.js';
import {hostEnv} from './env.js';
import type {UserConfig} from './user-config.js';

/** What `codex login` has stored. */
export type Login = {readonly kind: 'chatgpt' | 'api-key' | 'none'; readonly stamp: string};

function kindInFile(text: string): Login['kind'] {
  try {
    const auth = JSON.parse(text);
    if (auth.auth_mode) return /apikey/i.test(auth.auth_mode) ? 'api-key' : 'chatgpt';
    if (auth.OPENAI_API_KEY) return 'api-key';
  } catch {
    // A file that is damaged, or that Codex is rewriting just now, is no reason to bill a key instead.
  }
  return 'chatgpt';
}

const KEYRING_TRUSTED_MS = 60_000;
let lastAsked: {readonly key: string; readonly login: Promise<Login>} | undefined;

async function askCodex(config: UserConfig): Promise<Login> {
  const argv = [codexBinary().path, 'login', 'status'];
  const {code, stderr} = await spawn({argv, env: hostEnv(config), timeoutMs: 20_000});
  const status = stderr.replace(/^WARNING.*/gm, '');
  if (/not logged in/i.test(status)) return {kind: 'none', stamp: ''};
  return {kind: code === 0 && /API key/i.test(status) ? 'api-key' : 'chatgpt', stamp: hashOf(status)};
}

export async function readLogin(config: UserConfig): Promise<Login> {
  const text = readIfPresent(join(config.dir, 'auth.json'));
  const store = config.toml.cli_auth_credentials_store;
  if (store !== 'keyring' && store !== 'auto') {
    return text === undefined ? {kind: 'none', stamp: ''} : {kind: kindInFile(text), stamp: hashOf(text)};
  }
  // Only Codex can look into the system's keyring, and no file changes with it.
  const key = hashOf(config.dir, store, text, Math.floor(Date.now() / KEYRING_TRUSTED_MS));
  if (lastAsked?.key !== key) lastAsked = {key, login: askCodex(config)};
  return lastAsked.login;
}
