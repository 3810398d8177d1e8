import {HarnessError} from '../../core/errors.js';
import type {Home} from '../../core/home.js';
import {readRun} from '../../runs/run-files.js';
import type {RunState} from '../../runs/state.js';

/** The states of those runs that can be read. One damaged journal must not hide the rest. */
export const statesOf = (home: Home, runs: readonly {id: string}[]): RunState[] =>
  runs.flatMap(({id}) => {
    try {
      return [readRun(home, id).state];
    } catch (error) {
      if (error instanceof HarnessError) return [];
      throw error;
    }
  });
