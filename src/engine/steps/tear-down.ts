import {messageOf} from '../../core/errors.js';
import {tearDown} from '../../gates/setup.js';
import {openTranscript} from '../../runs/transcript.js';
import type {HeldRun} from '../held-run.js';
import {prepared, scopeOf} from '../step-context.js';
import type {Store} from '../store.js';

/** A failed teardown is reported, but changes nothing about how the run ended. */
export async function tearDownRun(store: Store, run: HeldRun): Promise<void> {
  const append = openTranscript(run.dir);
  const scope = await scopeOf(store, run.state, {report: text => append({level: 'info', source: 'harness', text})});
  try {
    await tearDown(scope, prepared(run.state).workspace);
  } catch (error) {
    append({level: 'warn', source: 'harness', text: 'Teardown failed', detail: scope.mask(messageOf(error))});
  }
  run.record({type: 'workspace.torn_down'});
}
