import type {Policy} from '../core/policy.js';
import type {Scope} from '../core/scope.js';
import {probeOnce} from '../sandbox/probe.js';
import {openSandbox, type Sandbox} from '../sandbox/profile.js';
import type {Turn} from './runtime.js';

type Tools = Policy['tools']['roles'][Turn['role']];

const NONE: Tools = {write: false, network: false, web_search: false, mcp_servers: []};

export const toolsFor = (policy: Policy, turn: Turn): Tools => (turn.answerOnly ? NONE : policy.tools.roles[turn.role]);

/** A turn that only reads is confined wherever the sandbox works, even when the policy turns it off. */
export async function sandboxFor(scope: Scope, turn: Turn): Promise<Sandbox> {
  const {write, network} = toolsFor(scope.policy, turn);
  const {tools} = scope.policy;
  const confined = {...scope, policy: {...scope.policy, tools: {...tools, sandbox: {...tools.sandbox, enabled: true}}}};
  const insist = !write && !tools.sandbox.enabled && !(await probeOnce(confined));
  const readable = turn.attachmentsDir ? [turn.attachmentsDir] : [];
  return openSandbox(insist ? confined : scope, {dir: turn.workspace.dir, write, network, purpose: 'agent', readable});
}
