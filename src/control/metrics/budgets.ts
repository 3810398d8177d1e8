import type {Budgets, RunView} from '../../core/generated/types.js';
import {loadPolicy} from '../../core/policy.js';
import {toMs} from '../../core/time.js';
import {budgetOf} from '../../engine/router/budgets.js';
import type {Store} from '../../engine/store.js';
import {reposNamed} from '../repo-names.js';
import {statesOf} from './states.js';

const WINDOWS = [
  ['five_hours', toMs('5h')],
  ['day', toMs('1d')],
] as const;

/** Tokens against their ceilings, overall and by repository, and each run's spending against its budget. */
export async function budgetsOf(
  {home, queue}: Store,
  repos: readonly string[],
  only: string | undefined,
  runs: readonly RunView[],
): Promise<Budgets> {
  const {overall, per_repo} = (await loadPolicy(home)).service.tokens;
  const now = Date.now();
  const windows: Budgets['windows'] = [];
  for (const repo of [null, ...(only ? reposNamed(repos, only) : repos)]) {
    const turns = await queue.spending(now - toMs('1d'), repo ?? undefined);
    for (const [window, ms] of WINDOWS) {
      const tokens = turns.reduce((sum, turn) => sum + (turn.at > now - ms ? turn.tokens : 0), 0);
      windows.push({repo, window, tokens, ceiling: (repo === null ? overall : per_repo)[window]});
    }
  }
  return {windows, runs: statesOf(home, runs).map(run => ({run: run.id, spent: run.spent, budget: budgetOf(run)}))};
}
