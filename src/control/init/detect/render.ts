import {stringify} from 'yaml';
import type {Project} from '../../../core/generated/types.js';

const COMMENTS: Partial<Record<keyof Project, string>> = {
  base_branch: 'Runs start from this branch.',
  setup: 'Prepares a fresh checkout. It runs again when a lock file changes.',
  checks: 'The quality gate: a change must pass each of these.',
  env: 'Set for every command.',
  unix_sockets: 'tsx needs a Unix socket, which the sandbox otherwise refuses.',
  dev_server: 'Serves the app on a port that harness picks.',
};

const NO_CHECKS = '# With no checks, every change is shown as unchecked.\n# checks:\n#   test: make test\n';
const NETWORK = '# Commands reach only package registries. For a local database or Docker:\n# network: host\n';

export function renderProject(project: Project): string {
  const blocks = Object.entries(project).map(([key, value]) => {
    const comment = COMMENTS[key as keyof Project];
    return `${comment ? `# ${comment}\n` : ''}${stringify({[key]: value}, {lineWidth: 0})}`;
  });
  return [...blocks, ...(project.checks ? [] : [NO_CHECKS]), NETWORK].join('\n');
}
