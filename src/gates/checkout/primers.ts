import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {ifPresent} from '../../core/files.js';
import type {Scope} from '../../core/scope.js';
import type {Job} from '../checks/attempt.js';
import {checksOf} from '../checks/specs.js';

/** From a check, the command that compiles what it needs and runs no test. */
const COMPILERS: readonly [RegExp, string][] = [
  [/\bcargo test\b((?: --?[\w-]+(?:[= ]\w[\w,-]*)?)*?)(?: -- .*| *[;&|].*)?$/, 'cargo test --no-run$1'],
  [/\bcargo (build|check|clippy)\b((?: --?[\w-]+)*?)(?: -- .*| *[;&|].*)?$/, 'cargo $1$2'],
  [/\bgo test\b(?:.*?( -race))?/, 'go test$1 -exec=true ./...'],
  [/\bgo (vet|build)\b/, 'go vet ./...'],
];

/**
 * Commands that fill build caches from the base while it is set up. What checks add to those caches is thrown away,
 * so without this every gate would compile each dependency again.
 */
export function primersOf({project, repo}: Scope): Job[] {
  const compiling = checksOf(project.checks).flatMap(({run, cwd}) =>
    COMPILERS.flatMap(([pattern, primer]) => {
      const found = pattern.exec(run)?.[0];
      return found ? [{name: 'compile', run: found.replace(pattern, primer), cwd}] : [];
    }),
  );
  const hook = ifPresent(() => readFileSync(join(repo, '.git/hooks/pre-commit'), 'utf8'));
  const python = hook?.includes('hook-impl') && /^INSTALL_PYTHON=(.+)$/m.exec(hook)?.[1];
  const run = `${python} -m pre_commit install-hooks || pre-commit install-hooks`;
  return python ? [...compiling, {name: 'install-hooks', run}] : compiling;
}
