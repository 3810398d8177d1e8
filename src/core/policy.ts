import {readdirSync} from 'node:fs';
import {ifPresent} from './files.js';
import {defaults} from './generated/defaults.js';
import type {
  ArtifactOwnersPolicy,
  ContextPolicy,
  RecoveryPolicy,
  RiskPolicy,
  RoutingPolicy,
  RuntimePolicy,
  ServicePolicy,
  ToolsPolicy,
} from './generated/types.js';
import type {Home} from './home.js';
import {overlay} from './overlay.js';

/** One entry per file of policies/. */
export type Policy = {
  routing: RoutingPolicy;
  recovery: RecoveryPolicy;
  runtime: RuntimePolicy;
  tools: ToolsPolicy;
  'artifact-owners': ArtifactOwnersPolicy;
  risk: RiskPolicy;
  service: ServicePolicy;
  context: ContextPolicy;
};

export const defaultPolicy: Policy = defaults;

/** The shipped policies, with the home's files of the same names laid over them key by key. */
export async function loadPolicy(home: Home): Promise<Policy> {
  const files = (ifPresent(() => readdirSync(home.policies)) ?? []).filter(file => /^[^.].*\.ya?ml$/i.test(file));
  if (files.length === 0) return defaults;
  const {readOverrides} = await import('./policy-overrides.js');
  return overlay(defaults, await readOverrides(home.policies, files)) as Policy;
}
