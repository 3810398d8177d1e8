import type {ContextPolicy, ContextSource} from '../core/generated/types.js';
import type {Candidate} from './candidate.js';

/** Tokens of a pair of tags with the line breaks around them, and of the mark of a gap before a part. */
const TAG_TOKENS = 12;
const JOINT_TOKENS = 4;

/** Tokens, or a number that they cannot exceed. */
export type Measure = (text: string) => number;

export const framesOf = ({heading = '', ifCut = ''}: Candidate): string[] => [heading, ifCut];

/** What it takes to add the part at `at` to those before it. */
export const costOf = (candidate: Candidate, at: number, measure: Measure): number =>
  measure(candidate.parts[at]?.text ?? '') +
  JOINT_TOKENS +
  (at === 0 ? framesOf(candidate).reduce((sum, text) => sum + measure(text), TAG_TOKENS) : 0);

/** How many parts of each candidate go in. Candidates of one source come best first. */
export function pack(
  candidates: readonly Candidate[],
  policy: ContextPolicy,
  measure: Measure,
): Map<Candidate, number> {
  const taken = new Map(candidates.map(candidate => [candidate, 0]));
  let left = policy.budget;

  function take(offered: readonly Candidate[], most = Number.POSITIVE_INFINITY): void {
    const floor = Math.max(0, left - most);
    for (const candidate of offered) {
      for (let at = taken.get(candidate) as number; at < candidate.parts.length; at++) {
        const cost = costOf(candidate, at, measure);
        if (left - cost < floor) break;
        left -= cost;
        taken.set(candidate, at + 1);
      }
    }
  }
  const from = (source: ContextSource): Candidate[] => candidates.filter(candidate => candidate.source === source);

  take([...from('contract'), ...from('policy')]);
  take(from('artifacts'), (policy.budget * policy.artifacts_reserve) / 100);
  take([...from('rules'), ...from('artifacts')]);
  const shares = Object.entries(policy.sources).map(([name, {share}]) => ({
    offered: from(name as ContextSource),
    share,
  }));
  const unit = left / shares.reduce((sum, {share}) => sum + share, 0);
  for (const {offered, share} of shares) take(offered, share * unit);
  // What is unused passes on: to the best of each source, then to the second best.
  const deepest = Math.max(...shares.map(({offered}) => offered.length));
  for (let rank = 0; rank < deepest; rank++) take(shares.flatMap(({offered}) => offered[rank] ?? []));
  return taken;
}
