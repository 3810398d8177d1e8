import type {VerifierResult} from '../../core/generated/types.js';
import {stopwatch} from '../../core/time.js';
import {unavailable} from '../../gates/frontend/judge.js';
import {visit} from '../../gates/frontend/visit.js';
import {writeArtifacts} from '../../runs/artifacts.js';
import {prepared, type StepContext} from '../step-context.js';
import type {Equipment} from './answer.js';
import {lastRefusal} from './compose.js';
import {ROLES} from './roles.js';

const ROLE = 'frontend-qa';

/** Takes the frontend verifier's turn with a browser, or records the verdict that leaves no need for a turn. */
export async function withBrowser<T>(
  context: StepContext,
  takeTurn: (equipment: Equipment) => Promise<T>,
): Promise<T | undefined> {
  const {run, scope} = context;
  const {workspace, base, tree} = prepared(run.state);
  const refusal = lastRefusal(context, ROLE);
  // Like a missing browser, a verifier that will not use one leaves the change unseen, which the result then says.
  const refused =
    refusal &&
    unavailable({
      message: `The verifier's answers were refused: ${refusal}.`,
      next: 'Look at the change in a browser yourself.',
    });
  let outcome: T | undefined;
  const clock = stopwatch();
  const looking = async () =>
    refused ||
    visit(scope, {workspace, base, tree}, async ({briefing, tools, judge}) => {
      outcome = await takeTurn({briefing, tools, weigh: claim => judge(claim as VerifierResult)});
    });
  const judged = await looking().finally(clock.stop);
  if (!judged) return outcome;
  const result = {...judged, summary: scope.mask(judged.summary), blockers: judged.blockers.map(scope.mask)};
  writeArtifacts(run.dir, scope.policy, ROLE, ROLES[ROLE].artifacts(result));
  run.record(ROLES[ROLE].event(result, {tree, ms: clock.elapsed()}));
  return undefined;
}
