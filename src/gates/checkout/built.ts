import {lstatSync, readFileSync} from 'node:fs';
import {basename} from 'node:path';
import {pathIn, type RawName, readable} from '../../git/names.js';
import {projectMatcher} from '../inspect/classes.js';
import {isManifest} from './setup-key.js';
import {FOLDER, type Survey} from './survey.js';

/** What installers write, as opposed to what a build makes from the repository's source. */
const isInstalled = projectMatcher(
  `node_modules .pnp.* .husky .gitignore .venv venv .tox __pycache__ *.egg-info vendor .bundle deps/*/ /target`.split(
    ' ',
  ),
);

/** How installers mark a package that they copied from a local folder, instead of linking it. */
function marksCopy(box: string, name: RawName): boolean {
  if (/\/node_modules\/\.pnpm\/[^/]*file\+[^/]*$/.test(name)) return true;
  if (!name.endsWith('.dist-info/direct_url.json') || !lstatSync(pathIn(box, name)).isFile()) return false;
  const origin = readFileSync(pathIn(box, name), 'utf8');
  return origin.includes('"dir_info"') && !/"editable":\s*true/.test(origin);
}

/** Whether set-up built or copied the repository's own source, so that what it made is only right for that tree. */
export function isBuiltFromSource(box: string, made: Survey): boolean {
  const inWork = [...made].filter(([name]) => name.startsWith('work/'));
  const environments = inWork.flatMap(([name]) => (name.endsWith('/pyvenv.cfg') ? [name.replace(/[^/]+$/, '')] : []));
  const isBuilt = (name: RawName): boolean => {
    const path = readable(name.slice('work/'.length));
    // The quick test first, since nearly all of these names are packages.
    if (name.includes('/node_modules/') || environments.some(dir => name.startsWith(dir))) return false;
    return !isInstalled(path) && !isManifest(path);
  };
  return (
    [...made.keys()].some(name => marksCopy(box, name)) ||
    inWork.some(([name, stamp]) => stamp !== FOLDER && isBuilt(name))
  );
}

/** The source files of which set-up made a copy, in a way that leaves no other mark. */
export function copiedSources(box: string, source: Survey, made: Survey): string[] {
  const likeness = (name: RawName, stamp: string): string => `${basename(name)}:${stamp.split(':')[2]}`;
  const originals = new Map<string, RawName[]>();
  for (const [name, stamp] of source) {
    if (!name.startsWith('work/') || stamp === FOLDER || stamp.endsWith(':0') || made.has(name)) continue;
    const key = likeness(name, stamp);
    originals
      .set(key, originals.get(key) ?? [])
      .get(key)
      ?.push(name);
  }
  const content = (name: RawName): Buffer | undefined =>
    lstatSync(pathIn(box, name), {throwIfNoEntry: false})?.isFile() ? readFileSync(pathIn(box, name)) : undefined;
  const copied = [...made].flatMap(([name, stamp]) =>
    (originals.get(likeness(name, stamp)) ?? []).filter(original => {
      const copy = content(name);
      return copy && content(original)?.equals(copy);
    }),
  );
  return [...new Set(copied)].map(name => readable(name.slice('work/'.length)));
}
