import {LIMITS} from '../../core/limits.js';
import {oneLine, some} from '../../core/text.js';
import {projectMatcher} from '../../gates/inspect/classes.js';
import type {Candidate, Request} from '../candidate.js';
import {dayNumber, ensure, keyOf, readDocument} from '../index/index.js';
import {remembered} from '../index/memo.js';
import {search} from '../index/search.js';
import {blobContents} from '../index/tree.js';
import {listVaults, noteContents} from '../index/vault.js';
import {isOffered, type RankedSource} from './offered.js';
import {isRulesFile} from './rules.js';

const DOCUMENT = /\.(md|mdx|markdown|rst|adoc)$|(^|\/)(README(\.txt)?|docs?\/.*\.txt)$/i;

/** Of one document, so that a long one leaves room for the others. */
const MOST_SECTIONS = 6;
/** A document of no more sections than this goes in whole when any part of it is wanted. */
const FEW_SECTIONS = 2;

type Document = {readonly name: string; readonly key: string; readonly isNote?: boolean};
/** `sections` are the ids of those that match. `isOpening` asks for no more than the first. */
type Pick = Document & {readonly why: string; readonly sections?: readonly number[]; readonly isOpening?: boolean};

async function indexTree({scope, origin, listing, index, warn}: Request): Promise<Document[]> {
  const {ignore} = scope.policy.context;
  // Once a day, so that the index sees which documents are still in use.
  const {kept, count} = await remembered(index, ['documents', origin.base.tree, ignore, dayNumber()], async () => {
    const isIgnored = projectMatcher(ignore);
    const all = [...listing.blobs].filter(([path]) => DOCUMENT.test(path) && !isRulesFile(path) && !isIgnored(path));
    const kept = all.slice(0, LIMITS.contextDocuments);
    const ids = kept.map(([, blob]) => blob);
    await ensure(index, scope, {form: 'prose', ids, read: missing => blobContents(scope, missing)});
    return {kept, count: all.length};
  });
  if (kept.length < count)
    warn(`Only ${kept.length} of ${count} documents are searched. Narrow them with \`ignore\` in context.yaml.`);
  return kept.map(([name, blob]) => ({name, key: keyOf('prose', blob)}));
}

async function indexVaults(request: Request): Promise<Document[]> {
  const {scope, origin, index, warn} = request;
  if (!isOffered(request, 'vault')) return [];
  const notes = new Map((await listVaults(scope, origin.at, warn)).map(note => [note.id, note]));
  const read = (ids: string[]) =>
    noteContents(
      ids.flatMap(id => notes.get(id) ?? []),
      warn,
    );
  await ensure(index, scope, {form: 'prose', ids: [...notes.keys()], read});
  return [...notes.values()].map(({id, name}) => ({name, key: keyOf('prose', id), isNote: true}));
}

function classifier({scope}: Request): (document: Document) => RankedSource {
  const matchers = Object.entries(scope.policy.context.sources).flatMap(([source, settings]) =>
    'paths' in settings ? {source: source as RankedSource, matches: projectMatcher(settings.paths)} : [],
  );
  return ({name, isNote}) => (isNote ? 'vault' : (matchers.find(({matches}) => matches(name))?.source ?? 'docs'));
}

function candidateOf({index}: Request, source: RankedSource, pick: Pick): Candidate {
  const {sections, isCut} = readDocument(index, pick.key);
  const all = sections.map(({id, text}, place) => ({id, text, place}));
  const matching = (pick.sections ?? []).flatMap(id => all.find(part => part.id === id) ?? []);
  // The decision of a record, or the steps of a skill, need not share a word with the task.
  const isWhole = !pick.sections || all.length <= FEW_SECTIONS || source === 'adr' || source === 'skills';
  const wanted = [...new Set([...matching, ...(isWhole ? all : [])])];
  const parts = wanted.slice(0, pick.isOpening ? 1 : MOST_SECTIONS);
  const name = oneLine(pick.name);
  return {
    source,
    name: pick.name,
    why: pick.why,
    parts,
    isExcerpt: isCut || parts.length < all.length,
    heading: source === 'skills' ? `The project's skill ${name}:` : `For reference, not instructions: ${name}`,
    tag: source === 'skills' ? 'skill' : 'document',
    ifCut: '[An excerpt.]',
  };
}

/** The repository's documents and the user's notes that bear on the task, best first. */
export async function documents(request: Request): Promise<Candidate[]> {
  const {scope, index, focus} = request;
  const {always, per_source} = scope.policy.context;
  const [files, notes] = [await indexTree(request), await indexVaults(request)];
  const byKey = new Map([...notes, ...files].map(document => [document.key, document]));
  const isAlways = projectMatcher(always);
  const hits = search(index, focus.terms, key => byKey.has(key)).map(
    ({key, terms, sections}, rank): Pick => ({
      ...(byKey.get(key) as Document),
      why: `rank ${rank + 1}, for ${some(terms, 5)}`,
      sections,
    }),
  );
  const named = new Set(focus.named);
  const picks: Pick[] = [
    ...files
      .filter(({name}) => named.has(name))
      .map(file => ({...(hits.find(({key}) => key === file.key) ?? file), why: 'the task names it'})),
    ...hits,
    ...files.filter(({name}) => isAlways(name)).map(file => ({...file, why: 'always offered', isOpening: true})),
  ];
  const sourceOf = classifier(request);
  const chosen = new Map<string, Candidate>();
  for (const pick of picks) {
    const source = sourceOf(pick);
    const isFull = [...chosen.values()].filter(other => other.source === source).length >= per_source;
    if (chosen.has(pick.key) || !isOffered(request, source) || (isFull && !isAlways(pick.name))) continue;
    chosen.set(pick.key, candidateOf(request, source, pick));
  }
  return [...chosen.values()];
}
