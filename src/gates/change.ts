import type {Base, Change, FileChange, Risk} from '../core/generated/types.js';
import {LIMITS} from '../core/limits.js';
import type {Scope} from '../core/scope.js';
import {plural, some} from '../core/text.js';
import {diffFiles} from '../git/diff.js';
import {classesOf, type Matcher, projectMatcher} from './inspect/classes.js';
import {irregularPaths} from './inspect/modes.js';

/** Code that changes in more files than this cuts across the domain, whatever the files are called. */
const FEW_FILES = 3;
const NAMED_REASONS = 10;

const sum = (files: FileChange[], count: (file: FileChange) => number): number =>
  files.reduce((total, file) => total + count(file), 0);

function highRiskReasons(paths: string[]): string[] {
  const more = paths.length - NAMED_REASONS;
  const named = paths.slice(0, NAMED_REASONS).map(path => `sensitive path: ${path}`);
  return more > 0 ? [...named, plural(more, 'more sensitive path')] : named;
}

/** What rules can tell about a tree from the paths and sizes of its real diff. */
export async function describeChange(scope: Scope, base: Base, tree: string): Promise<Change> {
  const [files, irregular] = await Promise.all([
    diffFiles(scope, base.tree, tree),
    irregularPaths(scope, base.tree, tree),
  ]);
  const {risk: policy} = scope.policy;
  const is = classesOf(policy);
  const isProtected = projectMatcher(scope.project.protected_paths);
  const isExempt = projectMatcher(scope.project.unprotected_paths);
  const isDoc: Matcher = path => is.docs(path) && !is.steering(path) && !irregular.has(path);

  const paths = [...new Set(files.flatMap(({path, from}) => (from ? [path, from] : [path])))];
  const code = paths.filter(path => !isDoc(path) && !is.tests(path));
  const sensitive = [...new Set([...code.filter(is.sensitive), ...paths.filter(is.credentials)])].filter(
    path => !isExempt(path),
  );
  const domain = code.filter(is.domain);
  const dependencies = code.filter(path => is.manifests(path) || is.locks(path));
  const lines = sum(files, file => (is.locks(file.path) ? 0 : file.added + file.removed));
  const large = files.length > policy.large.files || lines > policy.large.lines;

  const medium = [
    large && code.length > 0 && `large change: ${plural(files.length, 'file')}, ${plural(lines, 'line')}`,
    domain.length > 0 && `API, domain, query or job: ${some(domain)}`,
    dependencies.length > 0 && `dependencies: ${some(dependencies)}`,
  ].filter(reason => reason !== false);
  const [risk, riskReasons]: [Risk, string[]] =
    sensitive.length > 0 ? ['high', highRiskReasons(sensitive)] : [medium.length > 0 ? 'medium' : 'low', medium];

  return {
    tree,
    files: files.slice(0, LIMITS.changeFiles),
    fileCount: files.length,
    added: sum(files, file => file.added),
    removed: sum(files, file => file.removed),
    docsOnly: paths.length > 0 && paths.every(isDoc) && risk === 'low',
    code: code.length > 0,
    ui: code.some(is.ui),
    large,
    structural: code.some(is.structural),
    domain: domain.length > 0 || code.length > FEW_FILES,
    risk,
    riskReasons,
    protectedPaths: paths
      .filter(path => is.steering(path) || (isProtected(path) && !isExempt(path)))
      .slice(0, LIMITS.changeFiles),
  };
}
