import {join} from 'node:path';
import type {Problem} from '../../core/generated/types.js';
import {runDir} from '../../core/home.js';
import type {Scope} from '../../core/scope.js';
import {tail} from '../../core/text.js';
import type {Attempt} from './attempt.js';

export function setupProblem({project, home, runId}: Scope, {problem, output, log}: Attempt): Problem {
  const where = log ? `Its output is in ${join(runDir(home, runId), log)}. ` : '';
  return {
    code: 'setup-failed',
    message: `Set-up (\`${project.setup}\`) failed: ${problem?.message ?? tail(output, 800)}`,
    next:
      where + (problem?.next ?? 'Correct `setup` in .agent/project.yaml, and try it with `harness doctor --checks`.'),
  };
}
