import type {ContextEntry, Role} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {some} from '../core/text.js';
import type {RunState} from '../runs/state.js';
import {paragraphs} from './blocks.js';
import {type Candidate, type Request, render} from './candidate.js';
import {focusOf} from './focus.js';
import {withIndex} from './index/index.js';
import {countTexts, knownCounts} from './index/tokens.js';
import {listTree} from './index/tree.js';
import {originOf} from './origin.js';
import {costOf, framesOf, type Measure, pack} from './pack.js';
import {artifacts} from './sources/artifacts.js';
import {documents} from './sources/documents.js';
import {fileIndex} from './sources/files.js';
import {lessons} from './sources/lessons.js';
import {rules} from './sources/rules.js';
import {skills} from './sources/skills.js';
import {standing} from './sources/standing.js';

export type Package = {
  /** What is the same for every task of this role and commit, and what is not. */
  readonly stable: string;
  readonly varying: string;
  readonly commit: string;
  readonly entries: ContextEntry[];
  readonly warnings: string[];
};

async function forBrief(request: Request): Promise<Candidate[]> {
  const [own, found, learnt] = [await rules(request), await documents(request), await lessons(request)];
  const advice = await skills(request, [...found, ...learnt]);
  return [...standing(request), ...own, ...advice, ...found, ...learnt, ...fileIndex(request), ...artifacts(request)];
}

/** Only what depends on the paths that the thread has touched since, or on how its last turn went. */
async function forFollowUp(request: Request): Promise<Candidate[]> {
  if (request.run.invalid[request.role]) return skills(request, []);
  const [own, learnt] = [await rules(request), await lessons(request)];
  return [...own.filter(({isStable}) => !isStable), ...(await skills(request, learnt)), ...learnt];
}

const textsOf = (candidate: Candidate, taken?: number): string[] => [
  ...framesOf(candidate),
  ...candidate.parts.slice(0, taken).map(({text}) => text),
];

/** No token is shorter than a byte, so a text that has no count yet is measured by its bytes. */
const measureBy =
  (counts: ReadonlyMap<string, number>): Measure =>
  text =>
    counts.get(text) ?? Buffer.byteLength(text);

/** The tokenizer is loaded only when bytes would make something miss the budget, and make up a good part of it. */
async function countsFor({index, scope}: Request, candidates: readonly Candidate[]): Promise<Map<string, number>> {
  const {budget} = scope.policy.context;
  const texts = candidates.flatMap(candidate => textsOf(candidate));
  const counts = knownCounts(index, texts);
  const totalOf = (some: readonly Candidate[]): number =>
    some.flatMap(one => one.parts.map((_, at) => costOf(one, at, measureBy(counts)))).reduce((a, b) => a + b, 0);
  const unknown = texts.filter(text => !counts.has(text));
  const isSlight = Buffer.byteLength(unknown.join('')) < budget / 3;
  const needed = candidates.filter(({source}) => !(source in scope.policy.context.sources));
  if (totalOf(isSlight ? needed : candidates) <= budget) return counts;
  if (unknown.length > 0) await countTexts(index, unknown, scope.signal);
  return knownCounts(index, texts);
}

function entryOf(candidate: Candidate, taken: number, counts: ReadonlyMap<string, number>): ContextEntry {
  const {source, name, why, parts, isExcerpt, heading = '', ifCut = ''} = candidate;
  if (taken === 0) return {source, name, status: 'left-out', why: `${why}; no room`, tokens: 0, uncounted: []};
  const status = taken < parts.length ? 'cut' : isExcerpt ? 'excerpt' : 'whole';
  const texts = [heading, ...parts.slice(0, taken).map(({text}) => text), status === 'whole' ? '' : ifCut];
  const tokens = texts.reduce((sum, text) => sum + (counts.get(text) ?? 0), 0);
  return {source, name, status, why, tokens, uncounted: texts.filter(text => text !== '' && !counts.has(text))};
}

/** A role's package. With `heard`, the names that its thread has been given, only what is new to the thread. */
export async function packageFor(
  scope: Scope,
  run: RunState,
  role: Role,
  heard?: ReadonlySet<string>,
): Promise<Package> {
  const origin = originOf(scope.home, run);
  return withIndex(scope, async index => {
    const listing = await listTree(scope, index, origin.base.tree);
    const focus = focusOf(run, [...listing.blobs.keys()]);
    const warnings: string[] = [];
    const passed: ContextEntry[] = [];
    const request: Request = {
      scope,
      run,
      role,
      origin,
      listing,
      focus,
      index,
      warn: text => warnings.push(text),
      passOver: what => heard || passed.push({...what, status: 'left-out', tokens: 0, uncounted: []}),
    };
    const offered = await (heard ? forFollowUp : forBrief)(request);
    const candidates = offered.filter(({name, parts}) => parts.length > 0 && !heard?.has(name));
    const counts = await countsFor(request, candidates);
    const taken = [...pack(candidates, scope.policy.context, measureBy(counts))];
    const entries = taken.map(([candidate, count]) => entryOf(candidate, count, counts));
    const short = entries.filter(({source, status}) => source === 'rules' && status !== 'whole');
    if (short.length > 0) {
      const names = some(short.map(({name}) => name));
      warnings.push(`The ${role} did not get all of ${names}. Shorten the rules, or raise \`budget\` in context.yaml.`);
    }
    const textOf = (isStable: boolean): string =>
      paragraphs(...taken.map(([one, count]) => count > 0 && !!one.isStable === isStable && render(one, count)));
    return {
      stable: textOf(true),
      varying: textOf(false),
      commit: origin.base.commit,
      entries: [...entries, ...passed],
      warnings,
    };
  });
}
