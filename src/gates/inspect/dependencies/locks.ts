import {at, parseDocument, tableAt} from '../documents.js';
import type {Need} from './manifests.js';

const USUAL =
  /^https:\/\/(?:registry\.(?:npmjs\.org|yarnpkg\.com)|pypi\.org|files\.pythonhosted\.org|rubygems\.org|index\.crates\.io|github\.com\/rust-lang\/crates\.io-index)$/;

// Only where packages are fetched from: lock files also hold links to sponsors and to notices.
const FETCHED =
  /(?:\b(?:resolved|resolution|tarball|repo|remote|source|registry|git)"?[ :=]+"?(?:[@\w./-]{1,214}@)?|\burl = "|"(?:git|zip)",\s{1,40}"url": ")(?:\w+\+)?([a-z]+:\/\/[^\s"',}#?]+)/g;

/** A registry is known by its host. On a forge anyone can publish, so the repository counts too. */
function originOf(url: string, path: string): string {
  // Composer fetches every package from its forge.
  const isForge = /git(?:hub|lab)\.com|bitbucket\.org/.test(url) && !path.endsWith('composer.lock');
  return url
    .split('/')
    .slice(0, isForge ? 5 : 3)
    .join('/');
}

/** What npm's lock says of each package: that it runs a script, or that its archive is another package's. */
function npmEntries(path: string, text: string): Need[] {
  return Object.entries(tableAt(parseDocument(path, text), 'packages')).flatMap(([folder, entry]): Need[] => {
    if (!folder.includes('node_modules/')) return [];
    const name = String(at(entry, 'name') ?? folder.split('node_modules/').at(-1));
    const resolved = String(at(entry, 'resolved'));
    const isSwapped = resolved.includes('/-/') && !resolved.replace(/%2f/gi, '/').includes(`/${name}/-/`);
    return [
      ...(at(entry, 'hasInstallScript') ? [{what: 'script', name: `the build of ${name}`, source: ''} as const] : []),
      ...(isSwapped ? [{what: 'source', name, source: resolved} as const] : []),
    ];
  });
}

export function lockedNeeds(path: string, text = ''): Need[] {
  const origins = new Set(Array.from(text.matchAll(FETCHED), ([, url = '']) => originOf(url, path)));
  return [
    ...[...origins].filter(origin => !USUAL.test(origin)).map(name => ({what: 'source', name, source: ''}) as const),
    ...(path.endsWith('.json') ? npmEntries(path, text) : []),
  ];
}
