import type {Project, Role} from '../core/generated/types.js';
import {LIMITS} from '../core/limits.js';
import type {Scope} from '../core/scope.js';
import {head} from '../core/text.js';
import {diffText, readFileAt} from '../git/diff.js';
import {isWriter, type RunState, type Thread} from '../runs/state.js';
import {block, paragraphs} from './blocks.js';
import {CONTRACTS} from './contracts.js';
import {attachmentList, newsOf} from './news.js';
import {planText} from './plan-text.js';

/** From the base commit, so that no agent can rewrite the rules that it or its reviewers are given. */
async function projectRules(scope: Scope, {base}: RunState): Promise<string | undefined> {
  const tree = base?.tree as string;
  const rules = (await readFileAt(scope, tree, 'AGENTS.md')) ?? (await readFileAt(scope, tree, 'CLAUDE.md'));
  return (
    rules &&
    `The project's own rules. Folders may hold further AGENTS.md files for their part.\n${block('rules', head(rules, LIMITS.promptRulesChars))}`
  );
}

function checkList({checks = {}}: Project): string | false {
  const lines = Object.entries(checks).map(([name, check]) =>
    typeof check === 'string'
      ? `- ${name}: ${check}`
      : `- ${name}: ${check.run}${check.cwd ? ` (in ${check.cwd})` : ''}`,
  );
  return lines.length > 0 && `The project's checks:\n${lines.join('\n')}`;
}

function taskOf({task, directions}: RunState): string {
  return paragraphs(
    block('task', task.goal),
    task.parent &&
      `This is one part of a larger task. You may change only: ${task.parent.paths.join(', ') || 'nothing; report what you find in the summary'}.`,
    directions.length > 0 &&
      `Since then the user has said, oldest first:\n${directions.map(text => block('user', text)).join('\n')}`,
  );
}

async function changeOf(scope: Scope, {base, tree, report, verdicts}: RunState, role: Role): Promise<string | false> {
  if (!base || !tree || tree === base.tree) return false;
  const {patch, cut} = await diffText(scope, base.tree, tree, {maxBytes: LIMITS.promptDiffBytes});
  const quality = verdicts[`quality:${tree}`];
  return paragraphs(
    report && `The implementer's report:\n${block('report', report.summary)}`,
    quality && !isWriter(role) && `The checks on this tree: ${quality.verdict}. ${quality.summary}`,
    `The change so far, which the working tree holds:\n${block('diff', patch)}`,
    cut && `The diff was cut. See the rest with \`git diff ${base.commit}\`, and new files with \`git status\`.`,
  );
}

/** A first turn gets the whole brief, stable parts first. A thread that has answered gets only what is new. */
export async function promptFor(
  scope: Scope,
  run: RunState,
  role: Role,
  thread: Thread | undefined,
): Promise<{prompt: string; attachments: string[]}> {
  const invalid = run.invalid[role];
  if (invalid) {
    return {
      prompt: `Your last answer could not be used: ${invalid.problem}. Do no more work. State the same result again, as JSON that fits the schema.`,
      attachments: [],
    };
  }
  const notes = run.notes.filter(note => note.role === role);
  const attached = notes.flatMap(note => note.attachments);
  const resumed =
    thread?.isOpen && 'Your last turn was cut short. Whatever you had changed is still in the working tree.';
  if (thread?.hasAnswered && isWriter(role)) {
    return {
      prompt: scope.mask(
        paragraphs(resumed, newsOf(run, notes), attachmentList(scope, attached)) || 'Go on with the task.',
      ),
      attachments: attached,
    };
  }
  const attachments = [...new Set([...run.task.attachments, ...attached])];
  const [rules, change] = await Promise.all([projectRules(scope, run), changeOf(scope, run, role)]);
  // The task block already holds what people said, and the plan comes with the brief.
  const unsaid = notes.filter(({kind}) => ['repair', 'conflict', 'children'].includes(kind));
  const prompt = paragraphs(
    CONTRACTS[role],
    rules,
    isWriter(role) && checkList(scope.project),
    taskOf(run),
    attachmentList(scope, attachments),
    run.plan &&
      `${role === 'planner' ? 'Your earlier plan, which the user sent back' : 'The plan'}:\n${block('plan', planText(run.plan))}`,
    change,
    resumed,
    newsOf(run, unsaid),
  );
  return {prompt: scope.mask(prompt), attachments};
}
