import type {Project, Role} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {some} from '../../core/text.js';
import {isWriter} from '../../runs/state.js';
import {type Candidate, partsOf, type Request} from '../candidate.js';
import {CONTRACTS} from '../contracts.js';
import {JOURNAL_FOLDER} from '../journal/journal.js';

const NETWORK: Record<NonNullable<Project['network']>, string | false> = {
  registries: 'Commands reach package registries and a private loopback, and nothing else on the network.',
  off: 'Commands have no network.',
  host: false,
};

function checkList({checks = {}}: Project): string | false {
  const lines = Object.entries(checks).map(([name, check]) =>
    typeof check === 'string'
      ? `- ${name}: ${check}`
      : `- ${name}: ${check.run}${check.cwd ? ` (in ${check.cwd})` : ''}`,
  );
  return lines.length > 0 && `The project's checks:\n${lines.join('\n')}`;
}

/** As much of the policy as would change what a role does. */
function policyFor({policy, project}: Scope, role: Role): string {
  const {files, lines} = policy.risk.large;
  const guarded = ["agents' rules, skills, CI and hooks", ...(project.protected_paths ?? [])];
  const makesChoices = isWriter(role) || role === 'planner';
  return [
    makesChoices &&
      `A person must approve high risk, a new dependency, and any edit to ${some(guarded, 20)}. A change of over ${files} files or ${lines} lines counts as large, and may get more review.`,
    isWriter(role) && !project.hosts?.length && NETWORK[project.network ?? 'registries'],
    project.issue_journal &&
      `harness itself writes this task's journal under ${JOURNAL_FOLDER}; it belongs in the change.`,
    isWriter(role) && checkList(project),
  ]
    .filter(Boolean)
    .join('\n');
}

export const standing = ({scope, role}: Request): Candidate[] => [
  {source: 'contract', name: role, why: "the role's instructions", parts: partsOf(CONTRACTS[role]), isStable: true},
  {
    source: 'policy',
    name: 'policy',
    why: 'how the work is judged',
    parts: partsOf(policyFor(scope, role)),
    isStable: true,
    ifCut: '[The rest was cut.]',
  },
];
