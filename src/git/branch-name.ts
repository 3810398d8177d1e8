import {badInput} from '../core/errors.js';
import {shortId, titleOf} from '../core/text.js';

/** Lower-case ASCII words joined by hyphens, cut between words where it can be. Empty when the text has none. */
export function slugOf(text: string, chars: number): string {
  const words =
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const slug = words.join('-');
  if (slug.length <= chars) return slug;
  const end = slug.lastIndexOf('-', chars);
  return slug.slice(0, end > 0 ? end : chars);
}

export const branchName = (prefix: string, goal: string, runId: string): string =>
  `${prefix}${slugOf(titleOf(goal), 40) || 'task'}-${shortId(runId)}`;

// The rules of git-check-ref-format(1), and a leading hyphen, which `git branch` refuses.
const FORBIDDEN = /[^!-~\u0080-\uffff]|[~^:?*[\\]|\.\.|@\{|\/\/|^[-/]|(^|\/)\.|\.lock(\/|$)|[./]$/;

export const isBranchName = (name: string): boolean => !['', 'HEAD'].includes(name) && !FORBIDDEN.test(name);

const MAX_PREFIX_BYTES = 100;

export function checkBranchPrefix(prefix: string): void {
  if (isBranchName(`${prefix}x`) && !prefix.startsWith('refs/') && Buffer.byteLength(prefix) <= MAX_PREFIX_BYTES)
    return;
  throw badInput(
    'bad-branch-prefix',
    `${JSON.stringify(prefix)} cannot start a branch name.`,
    `Set branch_prefix in .agent/project.yaml to something like agent/: at most ${MAX_PREFIX_BYTES} bytes, with no spaces, "..", or any of ~^:?*[\\.`,
  );
}
