import type {Finding} from '../../../core/generated/types.js';
import {evidenceOf, finding, lineFinder} from '../finding.js';
import type {FilePatch, Hunk} from '../parse-patch.js';
import type {Hit, Search} from './search.js';

/** A finding, unless the base already holds all of its `needles`. */
export type Candidate = {readonly finding: Finding; readonly needles: readonly string[]};

const DESCRIPTIONS: Record<string, string> = {
  'known-secret': "a secret from this run's environment or included files",
  'included-line': 'a line of an included file',
  password: 'what looks like a password or key',
  'url-password': 'a URL with a password',
  'private-key': 'a private key',
  jwt: 'a signed JSON Web Token',
};
const describe = ({rule}: Hit): string => DESCRIPTIONS[rule] ?? `a credential (${rule})`;

/** A search reads lines, so a value that spans several is looked for by its long ones. */
function needlesOf(value: string): string[] {
  const lines = value.split(/\r?\n|\\n/);
  return lines.length === 1 ? lines : lines.flatMap(line => /[\w+/]{20,}/.exec(line) ?? []).slice(-3);
}

async function inHunks(patch: FilePatch, read: (text: string) => string, search: (text: string) => Promise<Hit[]>) {
  // One search for the whole file. The lines above a hunk come along: they hold the header of a replaced key.
  let text = '';
  const parts = patch.hunks
    .filter(hunk => hunk.added)
    .map(hunk => {
      text += read(hunk.above);
      const start = text.length;
      text += read(hunk.added);
      return {hunk, start, end: text.length};
    });
  const lineAt = lineFinder(text);
  const evidence = new Map<Hunk, string>();
  const hits = (await search(text)).sort((a, b) => a.start - b.start);
  let index = 0;
  return hits.flatMap((hit): Candidate[] => {
    while ((parts[index]?.end ?? Infinity) <= hit.start) index++;
    const part = parts[index];
    if (!part || hit.end <= part.start) return [];
    const {hunk, start} = part;
    if (!evidence.has(hunk)) evidence.set(hunk, evidenceOf(hunk));
    const line = hunk.line + Math.max(0, lineAt(hit.start) - lineAt(start));
    const value = text.slice(hit.start, hit.end);
    const details = {kind: 'secret', rule: hit.rule, severity: hit.severity, path: patch.path, line} as const;
    const message = `Adds ${describe(hit)}.`;
    return [{finding: finding({...details, message}, [evidence.get(hunk), value]), needles: needlesOf(value)}];
  });
}

/** Secrets in a file's added lines, and in its name. */
export async function secretsIn(patch: FilePatch, search: Search, isSample: boolean): Promise<Candidate[]> {
  const {path} = patch;
  const inText = (text: string) => search(text, path, isSample);
  const inName = patch.isNew || patch.from !== path ? await inText(path) : [];
  // UTF-16 has a NUL beside each ASCII letter, while in other binary files a NUL is what ends a token.
  const isWide = patch.hunks.some(({added}) => /(?:\w\0){6}/.test(added));
  return [
    ...inName.map(hit => {
      const message = `The file's name holds ${describe(hit)}.`;
      return {
        finding: finding({kind: 'secret', rule: hit.rule, severity: hit.severity, path, message}, ''),
        needles: [],
      };
    }),
    ...(await inHunks(patch, text => text, inText)),
    ...(isWide ? await inHunks(patch, text => text.replaceAll('\0', ''), inText) : []),
  ];
}
