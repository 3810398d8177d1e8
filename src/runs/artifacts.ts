import {existsSync, mkdirSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {HarnessError} from '../core/errors.js';
import {writeAtomic} from '../core/files.js';
import type {Policy} from '../core/policy.js';

/** Stores a text as it is, and anything else as JSON with a version. */
export function writeRunFile(dir: string, name: string, content: string | object): void {
  const path = join(dir, name);
  mkdirSync(dirname(path), {recursive: true});
  writeAtomic(path, typeof content === 'string' ? content : `${JSON.stringify({version: 1, ...content}, null, 2)}\n`);
}

const refusal = (code: string, message: string): HarnessError =>
  new HarnessError({code, class: 'policy_block', message, next: 'Correct artifact-owners.yaml, then retry the run.'});

export const missingArtifacts = (dir: string, policy: Policy, owner: string): string[] =>
  (policy['artifact-owners'].owners[owner] ?? []).filter(name => !existsSync(join(dir, 'artifacts', name)));

/** Stores what a role produced. It may write only what it owns, and must leave all that it owns. */
export function writeArtifacts(
  dir: string,
  policy: Policy,
  owner: string,
  files: Record<string, string | object>,
): void {
  for (const [name, content] of Object.entries(files)) {
    if (!policy['artifact-owners'].owners[owner]?.includes(name)) {
      throw refusal('artifact-not-owned', `The ${owner} does not own the artifact ${name}.`);
    }
    writeRunFile(dir, join('artifacts', name), content);
  }
  const missing = missingArtifacts(dir, policy, owner);
  if (missing.length > 0) throw refusal('artifact-missing', `The ${owner} did not leave ${missing.join(', ')}.`);
}
