import {loadTokenizer} from '../../context/index/tokens.js';
import {readManifests} from '../../context/manifest.js';
import type {ContextEntry, ContextManifest} from '../../core/generated/types.js';
import type {Home} from '../../core/home.js';

export type ContextView = Omit<ContextManifest, 'entries'> & {
  readonly tokens: number;
  readonly entries: readonly Omit<ContextEntry, 'uncounted'>[];
};

/** The packages of a run, oldest first, with every entry counted. */
export async function contextOf(home: Home, id: string, role?: string): Promise<ContextView[]> {
  const manifests = readManifests(home, id).filter(manifest => role === undefined || manifest.role === role);
  if (manifests.length === 0) return [];
  const count = await loadTokenizer();
  return manifests.map(manifest => {
    const entries = manifest.entries.map(({uncounted, ...entry}) => ({
      ...entry,
      tokens: uncounted.reduce((sum, text) => sum + count(text), entry.tokens),
    }));
    return {...manifest, tokens: entries.reduce((sum, {tokens}) => sum + tokens, 0), entries};
  });
}
