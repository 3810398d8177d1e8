import {existsSync, mkdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Project} from '../../src/core/generated/types.js';
import {runQuality} from '../../src/gates/quality.js';
import {baseAt} from '../../src/git/base.js';
import {snapshot} from '../../src/git/snapshot.js';
import {createWorkspace} from '../../src/git/workspace.js';
import {type Files, makeWorld, writeFiles} from '../support/world.js';

/** A repository with a project file, in which runs change files by hand and go through the real gates. */
export function gateWorld(files: Files, settings: Project) {
  const world = makeWorld();
  const repo = world.makeRepo(files);
  // Commands note what they did in `$NOTES/<name>`, the one place that outlasts them.
  const notesDir = join(world.root, 'notes');
  mkdirSync(notesDir);
  const project = {...settings, writable: [notesDir], env: {NOTES: notesDir, ...settings.env}};
  const notes = (name: string) =>
    existsSync(join(notesDir, name)) ? readFileSync(join(notesDir, name), 'utf8').trimEnd().split('\n') : [];
  let runs = 0;

  async function startRun(changes: Files = {}, more = {}) {
    const reports: string[] = [];
    const runId = `run${++runs}`;
    const scope = world.scope(repo, {project, runId, report: (text: string) => reports.push(text), ...more});
    const base = await baseAt(scope, repo.git('rev-parse', 'HEAD'));
    const workspace = await createWorkspace(scope, base.commit, {inPlace: false, branch: `agent/${runId}`});
    const edit = (edits: Files = {}) => {
      writeFiles(workspace.dir, edits);
      return snapshot(scope, workspace);
    };
    await edit(changes);
    async function gate(edits?: Files) {
      const {tree} = await edit(edits);
      const {verdict, rewritten} = await runQuality(scope, {workspace, base, tree, message: 'Do the task'});
      const statuses = Object.fromEntries(verdict.checks.map(check => [check.name, check.status]));
      return {...verdict, rewritten, statuses, given: tree};
    }
    return {scope, base, workspace, edit, gate, reports};
  }

  const gate = async (changes: Files = {'change.txt': 'new\n'}) => (await startRun(changes)).gate();
  return {...world, repo, project, notes, notesDir, startRun, gate};
}
