import type {ContextManifest, Role} from '../core/generated/types.js';
import {LIMITS} from '../core/limits.js';
import type {Scope} from '../core/scope.js';
import {diffText} from '../git/diff.js';
import {isWriter, type RunState, type Thread} from '../runs/state.js';
import {block, paragraphs} from './blocks.js';
import {heardBy, turnsOf} from './manifest.js';
import {attachmentList, newsOf} from './news.js';
import {type Package, packageFor} from './package.js';

type Draft = {readonly prompt: string; readonly attachments: string[]; readonly context: Package};

/** `briefing` tells of the tools that harness lends the role for this turn. */
type Setting = {readonly thread?: Thread; readonly briefing?: string};

const RESUMED = 'Your last turn was cut short. Whatever you had changed is still in the working tree.';

/** The question that a person answered is an agent's text, and must not reach its reviewers as the person's. */
function directionOf(text: string): string {
  const [, question, answer = text] = /^Asked: (.*)\nAnswered: (.*)$/s.exec(text) ?? [];
  const asked = question && `In answer to this question, which an agent wrote:\n${block('report', question)}\n`;
  return (asked || '') + block('user', answer);
}

function taskOf({task, directions}: RunState): string {
  return paragraphs(
    block('task', task.goal),
    task.parent &&
      `This is one part of a larger task. You may change only: ${task.parent.paths.join(', ') || 'nothing; report what you find in the summary'}.`,
    directions.length > 0 && `Since then the user has said, oldest first:\n${directions.map(directionOf).join('\n')}`,
  );
}

async function changeOf(scope: Scope, {base, tree}: RunState): Promise<string | false> {
  if (!base || !tree || tree === base.tree) return false;
  const {patch, cut} = await diffText(scope, base.tree, tree, {maxBytes: LIMITS.promptDiffBytes});
  return paragraphs(
    `The change so far, which the working tree holds:\n${block('diff', patch)}`,
    cut && `The diff was cut. See the rest with \`git diff ${base.commit}\`, and new files with \`git status\`.`,
  );
}

async function brief(scope: Scope, run: RunState, role: Role, {thread, briefing}: Setting): Promise<Draft> {
  const notes = run.notes.filter(note => note.role === role);
  const attachments = [...new Set([...run.task.attachments, ...notes.flatMap(note => note.attachments)])];
  const [context, change] = await Promise.all([packageFor(scope, run, role), changeOf(scope, run)]);
  // The task block already holds what people said, and the plan comes with the package.
  const unsaid = notes.filter(({kind}) => ['repair', 'conflict', 'children'].includes(kind));
  const prompt = paragraphs(
    context.stable,
    taskOf(run),
    attachmentList(scope, attachments),
    context.varying,
    change,
    thread?.isOpen && isWriter(role) && RESUMED,
    newsOf(run, unsaid),
    briefing,
  );
  return {prompt, attachments, context};
}

async function followUp(scope: Scope, run: RunState, role: Role, {thread, briefing}: Setting): Promise<Draft> {
  const context = await packageFor(scope, run, role, heardBy(scope.home, run, role));
  const invalid = run.invalid[role];
  if (invalid) {
    // Evidence lasts for one turn, so a role that was lent tools does its work again.
    const next = briefing
      ? 'Your tools have started afresh. Check again, then answer.'
      : 'Do no more work. State the same result again, as JSON that fits the schema.';
    const again = `Your last answer could not be used: ${invalid.problem}. ${next}`;
    return {prompt: paragraphs(again, context.varying, briefing), attachments: [], context};
  }
  const notes = run.notes.filter(note => note.role === role);
  const attachments = notes.flatMap(note => note.attachments);
  const news = paragraphs(thread?.isOpen && RESUMED, newsOf(run, notes), attachmentList(scope, attachments));
  return {prompt: paragraphs(news || 'Go on with the task.', context.varying), attachments, context};
}

/** A first turn gets the whole brief, stable parts first. A thread that has answered gets only what is new. */
export async function promptFor(
  scope: Scope,
  run: RunState,
  role: Role,
  thread?: Thread,
  briefing?: string,
): Promise<{prompt: string; attachments: string[]; manifest: ContextManifest}> {
  const isFollowUp = run.invalid[role] !== undefined || (thread?.hasAnswered && isWriter(role));
  const {attachments, context, ...draft} = await (isFollowUp ? followUp : brief)(scope, run, role, {thread, briefing});
  const prompt = scope.mask(draft.prompt);
  for (const warning of context.warnings) scope.report(warning);
  const manifest: ContextManifest = {
    version: 1,
    role,
    at: Date.now(),
    kind: isFollowUp ? 'follow-up' : 'brief',
    answered: turnsOf(run, role),
    commit: context.commit,
    budget: scope.policy.context.budget,
    entries: context.entries,
    warnings: context.warnings,
    promptBytes: Buffer.byteLength(prompt),
  };
  return {prompt, attachments, manifest};
}
