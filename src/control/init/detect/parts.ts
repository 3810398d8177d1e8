import {posix} from 'node:path';
import type {Place} from '../../../git/git.js';
import {folderOf, type Plan, type Toolchain} from './checkout.js';
import {go, make, rust} from './go-rust-make.js';
import {node} from './node.js';
import {hasPythonTests, python} from './python.js';

export type Part = Plan & {readonly dir: string};

const DEEPEST = 3;
const NOT_A_PROJECT =
  /(?:^|\/)(?:\.[^/]*|node_modules|vendor|third[-_]party|examples?|samples?|templates?|(?:__)?(?:fixtures|tests?)(?:__)?|testdata|docs?|bench\w*|fuzz)(?:\/|$)/i;

async function partsOf(toolchain: Toolchain, place: Place, tracked: readonly string[]): Promise<Part[]> {
  const dirs = tracked
    .filter(path => toolchain.marker.test(posix.basename(path)))
    .map(path => path.slice(0, Math.max(0, path.lastIndexOf('/'))))
    .filter(dir => dir.split('/').length <= DEEPEST && !NOT_A_PROJECT.test(dir));
  if (toolchain === python && dirs.length === 0 && hasPythonTests(folderOf(place, tracked, ''))) dirs.push('');
  const parts: Part[] = [];
  // Sorted, a folder comes before those inside it.
  for (const dir of [...new Set(dirs)].sort()) {
    const isCovered = parts.some(above => {
      const inner = posix.relative(`/${above.dir}`, `/${dir}`);
      return !inner.startsWith('..') && above.covers?.(inner);
    });
    if (!isCovered) parts.push({...(await toolchain.plan(folderOf(place, tracked, dir))), dir});
  }
  return parts;
}

/** The projects in a repository, each with its folder. */
export async function findParts(place: Place, tracked: readonly string[]): Promise<Part[]> {
  const find = (toolchain: Toolchain) => partsOf(toolchain, place, tracked);
  const [made, ...found] = await Promise.all([find(make), ...[node, python, go, rust].map(find)]);
  const parts = found.flat();
  // A Makefile mostly wraps the commands found already, so it only fills gaps.
  const fillers = made.map(part => {
    const isTaken = (check: string) => parts.some(({dir, checks}) => dir === part.dir && check in checks);
    return {...part, checks: Object.fromEntries(Object.entries(part.checks).filter(([check]) => !isTaken(check)))};
  });
  return [...parts, ...fillers.filter(({checks}) => Object.keys(checks).length > 0)].sort((a, b) =>
    a.dir.localeCompare(b.dir),
  );
}
