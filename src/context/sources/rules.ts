import {posix} from 'node:path';
import {oneLine, shortHash, some} from '../../core/text.js';
import {type Candidate, inOrder, partsOf, type Request} from '../candidate.js';
import {ensure, keyOf, readDocument} from '../index/index.js';
import {blobContents, followLink} from '../index/tree.js';

/** A folder's rules are the first of these that it has. */
const NAMES = ['agents.override.md', 'agents.md', 'claude.md'];

// Below the top, `agents.md` is more likely a page about agents.
const RULES_FILE = [/^(agents(\.override)?|claude)\.md$/i, /\/(AGENTS(\.override)?|CLAUDE)\.md$/];

export const isRulesFile = (path: string): boolean => RULES_FILE.some(shape => shape.test(path));

const precedence = (path: string): number => NAMES.indexOf(posix.basename(path).toLowerCase());
const depth = (path: string): number => path.split('/').length;

/** The id of an empty file, under SHA-1 and under SHA-256. */
const EMPTY = /^(e69de29bb2d1d643|473a0f4c3be8a936)/;

const rulesFiles = ({listing: {blobs, links}}: Request): string[] =>
  [...blobs.keys(), ...links].filter(path => isRulesFile(path) && !EMPTY.test(blobs.get(path) ?? ''));

/** One file for each folder, outermost first. */
function inForce(all: string[]): string[] {
  const byFolder = new Map(all.sort((a, b) => precedence(b) - precedence(a)).map(path => [posix.dirname(path), path]));
  return [...byFolder.values()].sort((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
}

async function blobsOf({scope, listing, origin, warn}: Request, paths: readonly string[]): Promise<[string, string][]> {
  const found: [string, string][] = [];
  for (const path of paths) {
    const blob = listing.blobs.get(path) ?? (await followLink(scope, origin.base.tree, path));
    if (blob) found.push([path, blob]);
    else warn(`${path} is a link that leads to no file of the repository, so its rules were not read.`);
  }
  return found;
}

/** From the run's first base, so that no agent can rewrite the rules that it or its reviewers are given. */
export async function rules(request: Request): Promise<Candidate[]> {
  const {scope, index, focus, origin, listing, warn, passOver} = request;
  const all = rulesFiles(request);
  const files = inForce(all);
  const touchedUnder = (path: string): string | undefined =>
    focus.paths.find(touched => `${touched}/`.startsWith(`${posix.dirname(path)}/`));
  const applying = await blobsOf(
    request,
    files.filter(path => depth(path) === 1 || touchedUnder(path)),
  );
  const ids = applying.map(([, blob]) => blob);
  await ensure(index, scope, {form: 'verbatim', ids, read: missing => blobContents(scope, missing)});
  for (const [path, blob] of applying) {
    const rivals = all.filter(other => posix.dirname(other) === posix.dirname(path));
    for (const name of rivals.filter(other => (listing.blobs.get(other) ?? blob) !== blob))
      passOver({source: 'rules', name, why: `${path} takes its place`});
  }

  const show = `git show ${shortHash(origin.base.commit)}:`;
  const nested = files.filter(path => depth(path) > 1).map(oneLine);
  // It comes before the rules, so that the role hears of every file however little of them fits.
  const directory: Candidate = {
    source: 'rules',
    name: 'folders with rules',
    why: 'for paths that the task comes to touch',
    isStable: true,
    parts: partsOf(
      nested.length > 0
        ? `These folders have rules of their own. Before you work in one whose rules are not below, read them with \`${show}<path>\`: ${some(nested, 40)}`
        : '',
    ),
  };
  return [
    directory,
    ...applying.map(([path, blob]): Candidate => {
      const {sections, isCut} = readDocument(index, keyOf('verbatim', blob));
      if (sections.length === 0) warn(`${path} is not text, so its rules were not read. Save it as UTF-8.`);
      const isTop = depth(path) === 1;
      return {
        source: 'rules',
        name: path,
        why: isTop ? "the project's rules" : `the task touches ${touchedUnder(path)}`,
        parts: inOrder(sections.map(({text}) => text)),
        isExcerpt: isCut,
        isStable: isTop,
        heading: isTop ? "The project's own rules." : `The project's rules for ${oneLine(posix.dirname(path))}/.`,
        tag: 'rules',
        ifCut: `These rules were cut, and the rest binds you too. Read it first: \`${show}${oneLine(path)}\`.`,
      };
    }),
  ];
}
