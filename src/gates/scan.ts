import type {Base, Finding} from '../core/generated/types.js';
import type {Scope} from '../core/scope.js';
import {head, oneLine} from '../core/text.js';
import {classesOf} from './inspect/classes.js';
import {riskyContent} from './inspect/content.js';
import type {Entry} from './inspect/edits.js';
import {capped, tooLarge} from './inspect/finding.js';
import {eachPatch} from './inspect/patches.js';
import {type Candidate, secretsIn} from './inspect/secrets/added.js';
import {newSecrets} from './inspect/secrets/on-base.js';

const MESSAGE_CHARS = 400;

/** Its libraries are slow to load, which is best done while an agent works. */
export const loadScanner = () => Promise.all([import('./inspect/secrets/search.js'), import('./inspect/compare.js')]);

/** Secrets, new dependencies, weakened proof and risky content in what a tree adds to or removes from its base. */
export async function scanChange(scope: Scope, base: Base, tree: string): Promise<Finding[]> {
  const [{secretSearch}, {compareFiles}] = await loadScanner();
  const search = secretSearch(scope.secrets);
  const is = classesOf(scope.policy.risk);
  const entries: Entry[] = [];
  const candidates: Candidate[][] = [];
  const findings: Finding[][] = [];

  const isWhole = await eachPatch(scope, [base.tree, tree], async patch => {
    const {hunks, ...entry} = patch;
    const isDoc = is.docs(patch.path) && !is.steering(patch.path) && patch.mode === '100644';
    const isTest = is.tests(patch.path);
    entries.push(entry);
    if (patch.isCut && patch.after) findings.push([tooLarge(patch.path, 'This file', patch.after)]);
    if (!isDoc) findings.push(riskyContent(patch, isTest));
    candidates.push(await secretsIn(patch, search, isDoc || isTest));
  });
  if (!isWhole) findings.push([tooLarge(null, 'The change', tree)]);
  findings.push(
    ...(await Promise.all([newSecrets(scope, base.tree, candidates.flat()), compareFiles(scope, base.tree, entries)])),
  );

  // Names of files, tests and packages are an agent's text.
  return capped(findings.flat()).map(found => ({
    ...found,
    path: found.path && scope.mask(found.path),
    message: head(oneLine(scope.mask(found.message)), MESSAGE_CHARS),
  }));
}
