import type {Project} from '../core/generated/types.js';
import {hashOf} from '../core/hash.js';
import {oneLine} from '../core/text.js';

const HOST_NETWORK =
  "Commands can reach the whole internet and every server on this machine. One that reaches Docker's socket gives up the sandbox: a container can read and write all your files.";
const UNIX_SOCKETS =
  'Commands can use Unix sockets, also those of your other programs, but for the ones that the policy hides.';

/** What in a project file widens the sandbox, in plain words. The hash changes when that does. */
export function wideningOf(project: Project): {hash: string; lines: string[]} | null {
  const about = (items: string[] | undefined, say: (list: string) => string): string[] =>
    items?.length ? [say([...new Set(items)].sort().join(', '))] : [];
  const lines = [
    ...(project.network === 'host' ? [HOST_NETWORK] : []),
    ...(project.unix_sockets ? [UNIX_SOCKETS] : []),
    ...about(project.hosts, list => `Commands can reach ${list}.`),
    ...about(project.writable, list => `Commands can write to ${list}.`),
    ...about(project.pass_env, list => `Agents and commands get your ${list}.`),
    ...about(project.setup_env, list => `Set-up gets your ${list}.`),
  ];
  return lines.length > 0 ? {hash: hashOf(lines), lines: lines.map(oneLine)} : null;
}
