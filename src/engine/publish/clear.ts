import type {Landing} from '../../core/generated/types.js';
import {shellQuote, shortId} from '../../core/text.js';
import {type Location, locate} from '../../github/locate.js';
import {readHome} from '../../runs/home-journal.js';
import type {RunState} from '../../runs/state.js';
import {clearanceOf} from '../router/publication.js';
import {prepared, type StepContext} from '../step-context.js';

export type Cleared = {readonly consent: string; readonly location: Location};

const gitIn = ({task}: RunState): string => `git -C ${shellQuote(task.repo)}`;

/** Why the run's commit stays local, and what a person can run. By default, the commands that merge it by hand. */
export function landingOf(run: RunState, why: string, commands?: string[]): Landing {
  const [base, branch] = [prepared(run).base.branch, run.task.branch].map(shellQuote);
  return {
    why: `${why}, so ${run.pr ? `pull request #${run.pr.number} does not have this commit` : 'there is no pull request'}.`,
    commands: commands ?? [`${gitIn(run)} switch ${base}`, `${gitIn(run)} merge ${branch}`],
  };
}

export const pushByHand = (run: RunState, {push}: Location): string =>
  `${gitIn(run)} push ${shellQuote(push.name)} ${shellQuote(run.task.branch)}`;

export const publishCommand = ({id}: RunState): string => `harness publish ${shortId(id)}`;

function awaitingPublish(run: RunState, cause: string, lead: string): Landing {
  const {why, commands} = landingOf(run, cause);
  return {why: `${why} ${lead} \`${publishCommand(run)}\`.`, commands, publishable: true};
}

/** Whether the run may be pushed, and where to. It is asked before every step, as consent can be withdrawn. */
export async function clear({store, run: {state: run}, scope}: StepContext): Promise<Cleared | Landing> {
  const clearance = clearanceOf(run, readHome(store.home).repos.get(run.task.repo)?.publish ?? 'never');
  const withheld = 'withheld' in clearance ? clearance.withheld : undefined;
  const location = await locate(scope);
  if ('why' in location && !location.next) return landingOf(run, location.why);
  if (withheld === 'high-risk') {
    const commands = run.pr && 'push' in location ? [pushByHand(run, location)] : undefined;
    return landingOf(run, 'High-risk work is never pushed', commands);
  }
  if (withheld === 'never') return landingOf(run, 'Publishing is set to `never` for this repository');
  if ('why' in location) return awaitingPublish(run, location.why, `${location.next} Then use`);
  if ('consent' in clearance) return {consent: clearance.consent, location};
  return awaitingPublish(run, 'Publishing waits for your consent', 'Give it with');
}
