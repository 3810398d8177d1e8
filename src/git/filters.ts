import type {Scope} from '../core/scope.js';

export type Filters = {readonly env: NodeJS.ProcessEnv; readonly close: () => Promise<void> | void};

export async function confineFilters(_scope: Scope, _dir: string, _gitDir: string): Promise<Filters | undefined> {
  return undefined;
}
