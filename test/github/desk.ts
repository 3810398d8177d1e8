import {onTestFinished} from 'vitest';
import {stringify} from 'yaml';
import {openControl} from '../../src/control/control.js';
import {init} from '../../src/control/init/init.js';
import {wrote} from '../../src/demo/answers.js';
import {drive} from '../../src/engine/drive.js';
import {route} from '../../src/engine/router/route.js';
import {scopeOf} from '../../src/engine/step-context.js';
import {startingPoint} from '../../src/engine/steps/starting-point.js';
import {tend} from '../../src/engine/tend.js';
import {createWorkspace} from '../../src/git/workspace.js';
import {readRun} from '../../src/runs/run-files.js';
import {pullWatch} from '../../src/service/chores/pulls.js';
import {scriptedGitHub} from '../support/github/github.js';
import {type Files, makeWorld, writeFiles} from '../support/world.js';

const NEVER = new AbortController().signal;

/**
 * The real engine in this process, with a scripted GitHub. The test plays the writer, and its changes are to
 * documents, which call for no model's review.
 */
export async function desk({
  publish = 'auto' as 'ask' | 'auto' | 'never',
  overHttp = false,
  files = undefined as Files | undefined,
} = {}) {
  const world = makeWorld();
  const repo = world.makeRepo(files);
  const github = await scriptedGitHub(world, repo, {overHttp});
  writeFiles(repo.dir, {'.agent/project.yaml': stringify({}), '.git/info/exclude': '.agent\n'});
  const control = openControl({home: world.home, env: world.env, actor: 'tester'});
  onTestFinished(control.close);
  const {store} = control;
  await init(store, repo.dir, publish);
  const stateOf = (id: string) => readRun(world.home, id).state;

  /** Works a run until it ends, waits, or has something for a writer. */
  async function work(id: string) {
    const drain = {
      get aborted() {
        const {type} = route(stateOf(id), {now: Date.now(), chance: 0}).step;
        return type === 'turn' || (type === 'prepare' && !stateOf(id).base);
      },
    } as AbortSignal;
    const lease = await store.queue.lease(id, 'w1');
    await drive({store, name: 'w1', log() {}, mask: text => text, drain, halt: NEVER}, lease);
    return control.run(id);
  }

  /** The writer whose turn it is changes these files. Then the run goes on. */
  async function write(id: string, changes: Files, result = wrote('Done.')) {
    await tend(store, id, async run => {
      if (!run.state.workspace) {
        const scope = await scopeOf(store, run.state);
        run.record(await startingPoint(scope, run.state));
        const workspace = await createWorkspace(scope, run.state.head, {inPlace: false, branch: run.state.task.branch});
        run.record({type: 'workspace.ready', workspace});
      }
      writeFiles(run.state.workspace.dir, changes);
      run.record({type: 'work.reported', role: run.state.notes[0].role, result: result.json});
    });
    return work(id);
  }

  async function add(task = {}) {
    const {runs} = await control.act({
      type: 'add',
      task: {goal: 'Write the notes', repo: repo.dir, path: world.env.PATH, ...task},
    });
    return runs[0].id;
  }

  const watch = pullWatch(store, () => 0);
  return {
    ...world,
    repo,
    github,
    control,
    stateOf,
    work,
    write,
    add,
    /** A task, from start to end. */
    run: async (changes: Files = {'NOTES.md': 'Notes\n'}, task = {}, result?: ReturnType<typeof wrote>) =>
      write(await add(task), changes, result),
    async revise(id: string, changes: Files) {
      await control.act({type: 'revise', run: id, text: 'More'});
      return write(id, changes);
    },
    poll: () => watch.pollIfDue(NEVER),
    /** A second clone, as a colleague has. */
    colleague(branch: string) {
      repo.git('clone', '-q', '-b', branch, github.bare, '../colleague');
      return world.repoAt(`${world.root}/colleague`);
    },
  };
}
