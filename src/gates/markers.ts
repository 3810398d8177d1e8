import type {Base} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {eachPatch} from './inspect/patches.js';

// A lone `=======` is left out: it also underlines headings.
const MARKER = /^(?:<{7}|>{7}|\|{7})(?: |$)/m;

/** Paths whose added lines hold the markers of an unresolved merge. */
export async function conflictMarkers(scope: Scope, base: Base, tree: string): Promise<string[]> {
  const paths: string[] = [];
  await eachPatch(scope, ['-G^(<{7}|>{7}|[|]{7})([[:space:]]|$)', base.tree, tree], ({path, hunks, isCut}) => {
    // Git has picked the files where such a line changed, and for one too large to read its word stands.
    if (isCut || hunks.some(({added}) => MARKER.test(added))) paths.push(path);
  });
  return paths;
}
