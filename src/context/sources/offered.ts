import type {ContextPolicy} from '../../core/generated/types.js';
import type {Request} from '../candidate.js';

export type RankedSource = keyof ContextPolicy['sources'];

/** Whether the policy gives this role anything from a source. */
export function isOffered({scope, role}: Request, source: RankedSource): boolean {
  const {share, roles} = scope.policy.context.sources[source];
  return share > 0 && (roles?.includes(role) ?? true);
}
