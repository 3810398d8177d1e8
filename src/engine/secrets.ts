import type {Project} from '../core/generated/types.js';
import {secretsInEnv} from '../core/mask.js';
import type {Place} from '../git/git.js';
import {originalSecrets} from '../git/include.js';

export const secretsOfEnv = (env: NodeJS.ProcessEnv, {setup_env = []}: Project): string[] => [
  ...secretsInEnv(env),
  ...setup_env.flatMap(name => env[name] || []),
];

/** Exact values to hide in anything about a repository, when there is no workspace to go by. */
export const secretsOfRepo = async (place: Place, project: Project = {}): Promise<string[]> => [
  ...secretsOfEnv(place.env, project),
  ...(await originalSecrets(place)),
];
