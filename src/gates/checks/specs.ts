import {isAbsolute, normalize} from 'node:path';
import {badInput} from '../../core/errors.js';
import type {Base, Project, Severity} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {diffFiles} from '../../git/diff.js';
import {projectMatcher} from '../inspect/classes.js';
import type {Job} from './attempt.js';

export type Check = Job & {
  readonly paths?: readonly string[];
  readonly exclusive?: boolean;
  readonly severity?: Severity;
};

export function checksOf(specs: Project['checks'] | Project['security'] = {}): Check[] {
  return Object.entries(specs).map(([name, spec]) => {
    const check: Check = typeof spec === 'string' ? {name, run: spec} : {name, ...spec};
    if (check.cwd && (isAbsolute(check.cwd) || normalize(check.cwd).split('/')[0] === '..')) {
      const message = `The \`cwd\` of the check ${name} leads out of the repository: ${check.cwd}`;
      throw badInput('invalid-check', message, 'Name a folder inside it in .agent/project.yaml.');
    }
    return check;
  });
}

/** The checks that a change calls for. With no change at all, that is every one. */
export async function applying(scope: Scope, checks: Check[], base: Base, tree: string): Promise<Check[]> {
  if (tree === base.tree || !checks.some(check => check.paths?.length)) return checks;
  const changed = (await diffFiles(scope, base.tree, tree)).flatMap(({path, from}) => (from ? [path, from] : path));
  return checks.filter(({paths}) => !paths?.length || changed.some(projectMatcher(paths)));
}
