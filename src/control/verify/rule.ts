import type {Store} from '../../engine/store.js';
import type {Audited} from './audited.js';

export type AuditStep = 'step1' | 'step2';

/** What is wrong, a sentence each. Anything falsy stands for a fault that is not there. */
export type Faults = readonly (string | false | null | undefined)[];

export type OfRun = (run: Audited, store: Store) => Faults | Promise<Faults>;
export type OfAll = (runs: readonly Audited[], store: Store) => Faults | Promise<Faults>;

export type Rule = {
  readonly id: string;
  readonly steps: readonly AuditStep[];
  readonly says: string;
  /** What to do when it fails. */
  readonly next: string;
  readonly each?: OfRun;
  readonly all?: OfAll;
};
