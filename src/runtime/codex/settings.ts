import type {CodexOptions} from '@openai/codex-sdk';

type Config = NonNullable<CodexOptions['config']>;

const FEATURES_OFF = [
  // These run programs outside the sandbox, or let an agent ask to.
  ...['hooks', 'plugins', 'apps', 'browser_use', 'computer_use', 'skill_mcp_dependency_install'],
  ...['request_permissions_tool', 'exec_permission_approvals'],
  // It would replay the variables of the user's shell start-up files before each command.
  ...['shell_snapshot', 'shell_snapshot_v2'],
  // Extras that lengthen every request, or carry one run's text into another.
  ...['goals', 'memories', 'multi_agent_v2', 'image_generation', 'tool_suggest', 'sleep_tool'],
  // A turn with no network fails, and the run backs off without holding a worker.
  'unbounded_connection_retries',
];

/** What every turn lays over the user's config.toml. */
export const FIXED_SETTINGS: Config = {
  features: Object.fromEntries(FEATURES_OFF.map(name => [name, false])),
  agents: {enabled: false},
  tools: {experimental_request_user_input: {enabled: false}},
  notify: [],
  allow_login_shell: false,
  // The prompt holds the one context package.
  project_doc_max_bytes: 0,
  skills: {include_instructions: false, bundled: {enabled: false}},
  include_collaboration_mode_instructions: false,
};

/** An override whose keys may hold dots or spaces, which the SDK's own `config` would split. */
export function override(key: string, value: unknown): string {
  const inline = (part: unknown): string =>
    typeof part === 'object' && part !== null && !Array.isArray(part)
      ? `{${Object.entries(part).map(([name, inner]) => `${JSON.stringify(name)}=${inline(inner)}`)}}`
      : JSON.stringify(part);
  return `${key}=${inline(value)}`;
}
