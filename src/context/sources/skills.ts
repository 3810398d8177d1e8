import {readFileSync} from 'node:fs';
import {posix} from 'node:path';
import type {Situation, SkillOffer} from '../../core/generated/types.js';
import {installed} from '../../core/install.js';
import {classesOf, projectMatcher} from '../../gates/inspect/classes.js';
import {type Candidate, partsOf, type Request} from '../candidate.js';
import {ensure, keyOf, readDocument} from '../index/index.js';
import {blobContents} from '../index/tree.js';
import {isOffered} from './offered.js';

const PYTHON_MANIFEST = /(^|\/)(pyproject\.toml|Pipfile|setup\.(py|cfg)|requirements(\/?[^/]*)\.(txt|in))$/;
const MOST_MANIFESTS = 30;

/** Each gives the reason, when it holds. `others` is what the other sources offer. */
const SITUATIONS: Record<Situation, (request: Request, others: readonly Candidate[]) => string | false> = {
  merge: ({run}) => run.notes.some(({kind}) => kind === 'conflict') && 'a merge conflicted',
  'high-risk': ({run}) => (run.change?.risk === 'high' || run.raisedRisk.risk === 'high') && 'the risk is high',
  issue: ({run}) => Boolean(run.task.issue) && 'the task is an issue',
  excerpts: (_request, others) =>
    others.some(({source, isExcerpt}) => isExcerpt && source !== 'readme') && 'the package holds excerpts',
  'invalid-answer': ({run, role}) => run.invalid[role] !== undefined && 'an answer did not fit its schema',
  lessons: (_request, others) => others.some(({source}) => source === 'lessons') && 'the package holds lessons',
  'no-paths': ({focus}) => focus.paths.length === 0 && 'no path is known yet',
};

function reasonFor(request: Request, offer: SkillOffer, others: readonly Candidate[]): string | undefined {
  const {role, focus, scope, run} = request;
  if (offer.roles && !offer.roles.includes(role)) return undefined;
  // A role that is only to restate its answer needs no advice on the work.
  if (run.invalid[role] && !offer.when?.includes('invalid-answer')) return undefined;
  if (offer.always_for?.includes(role)) return `for every ${role}`;
  const isListed = projectMatcher(offer.paths);
  const touched = focus.paths.find(
    path => isListed(path) || offer.classes?.some(name => classesOf(scope.policy.risk)[name](path)),
  );
  if (touched) return `the task touches ${touched}`;
  return offer.when?.map(situation => SITUATIONS[situation](request, others)).find(reason => reason !== false);
}

async function dependsOn({scope, listing, index}: Request, dependency: string): Promise<boolean> {
  const manifests = [...listing.blobs].filter(([path]) => PYTHON_MANIFEST.test(path)).slice(0, MOST_MANIFESTS);
  const ids = manifests.map(([, blob]) => blob);
  await ensure(index, scope, {form: 'verbatim', ids, read: missing => blobContents(scope, missing)});
  const requirement = new RegExp(`(^|["'])[ \\t]*${dependency}[ \\t]*($|[<>=~!;@#["'])`, 'im');
  return ids.some(id => readDocument(index, keyOf('verbatim', id)).sections.some(({text}) => requirement.test(text)));
}

/** The shipped skills that apply. A skill of the project's own with the same name takes the place of one. */
export async function skills(request: Request, others: readonly Candidate[]): Promise<Candidate[]> {
  if (!isOffered(request, 'skills')) return [];
  const ownFiles = [...request.listing.blobs.keys()].filter(path => path.endsWith('/SKILL.md'));
  const own = new Set(ownFiles.map(path => posix.basename(posix.dirname(path))));
  const found: Candidate[] = [];
  for (const [name, offer] of Object.entries(request.scope.policy.context.skills)) {
    const why = own.has(name) ? undefined : reasonFor(request, offer, others);
    if (!why || (offer.dependency && !(await dependsOn(request, offer.dependency)))) continue;
    found.push({
      source: 'skills',
      name: `skill ${name}`,
      why: offer.dependency ? `the project uses ${offer.dependency}, and ${why}` : why,
      parts: partsOf(readFileSync(installed('knowledge', 'skills', `${name}.md`), 'utf8')),
      heading: "General advice. The project's own rules and habits come first.",
      tag: 'skill',
    });
  }
  return found;
}
