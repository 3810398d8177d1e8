import {HarnessError, toProblem} from '../../core/errors.js';
import {hashOf} from '../../core/hash.js';
import {codexBinary} from '../../sandbox/binary.js';
import type {Runtime} from '../runtime.js';
import {payerOf} from './account.js';
import {notedUsage} from './rollout.js';
import {runTurn, since} from './turn.js';
import {hostOf, readUserConfig} from './user-config.js';

export const codex: Runtime = {
  name: 'codex',

  async account({env, policy}) {
    try {
      return (await payerOf(readUserConfig(env), policy)).account;
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      return {provider: 'codex', description: 'unknown', problem: toProblem(error), stamp: hashOf(error.message)};
    }
  },

  async model({env, policy}, profile) {
    const {profiles, providers} = policy.runtime.codex;
    const {provider, toml} = readUserConfig(env);
    const own =
      provider && (providers[provider.id]?.[profile] ?? (toml.model ? {model: null, effort: null} : undefined));
    return {...(own ?? profiles[profile]), host: hostOf({provider, toml})};
  },

  run: runTurn,

  async unreported({env}, {id, usage}) {
    const total = await notedUsage(readUserConfig(env).dir, id);
    return total && since(total, usage);
  },

  resumeCommand: ({env}, threadId) => [
    ...(env.CODEX_HOME ? ['env', `CODEX_HOME=${readUserConfig(env).dir}`] : []),
    ...[codexBinary().path, 'resume', threadId],
  ],
};
