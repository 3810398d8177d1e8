import {scanChange} from '../../../src/gates/scan.js';
import {type Files, makeWorld} from '../../support/world.js';

/** A repository whose base holds `files`, and a way to make trees on top of it. */
export function startFrom(files: Files, more = {}) {
  const world = makeWorld();
  const repo = world.makeRepo({'README.md': '# Shop\n', ...files});
  const base = {branch: 'main', commit: repo.git('rev-parse', 'HEAD'), tree: repo.git('rev-parse', 'HEAD^{tree}')};
  const scope = world.scope(repo, more);
  function treeWith(edits: Files): string {
    repo.write(edits);
    repo.git('add', '-Af');
    return repo.git('write-tree');
  }
  return {repo, base, scope, treeWith, scan: (edits: Files) => scanChange(scope, base, treeWith(edits))};
}

/** Each finding as `severity rule`. */
export const scanned = async (before: Files, after: Files, more = {}): Promise<string[]> =>
  (await startFrom(before, more).scan(after)).map(({severity, rule}) => `${severity} ${rule}`);
