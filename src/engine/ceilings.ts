import type {Pause, ServicePolicy} from '../core/generated/types.js';
import {compact} from '../core/text.js';
import type {Store} from './store.js';

const WINDOWS = {
  five_hours: {ms: 5 * 3_600_000, name: 'five hours'},
  day: {ms: 24 * 3_600_000, name: 'a day'},
} as const;

export async function ceilingPause(
  {queue}: Store,
  {tokens: {overall, per_repo}}: ServicePolicy,
  repo: string,
): Promise<Pause | undefined> {
  const now = Date.now();
  for (const [ceilings, of] of [
    [overall, undefined],
    [per_repo, repo],
  ] as const) {
    for (const window of ['day', 'five_hours'] as const) {
      const ceiling = ceilings[window];
      if (ceiling === null) continue;
      const turns = await queue.spending(now - WINDOWS[window].ms, of);
      let spent = turns.reduce((sum, turn) => sum + turn.tokens, 0);
      if (spent < ceiling) continue;
      const lastToExpire = turns.find(turn => {
        spent -= turn.tokens;
        return spent < ceiling;
      });
      const message = `The ceiling of ${compact(ceiling)} tokens in ${WINDOWS[window].name}${of ? ' for this repository' : ''} is reached.`;
      return {kind: 'ceiling', provider: null, until: (lastToExpire?.at ?? now) + WINDOWS[window].ms + 1, message};
    }
  }
  return undefined;
}
