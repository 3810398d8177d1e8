import type {Command} from 'commander';
import {define, oneOf} from '../define.js';
import type {InitFlags} from '../init.js';
import type {Session} from '../session.js';

async function doctor(
  session: Session,
  _args: string[],
  {repo, smoke, checks}: {repo?: string; smoke?: boolean; checks?: boolean},
): Promise<number> {
  const [{doctor: look}, {diagnosesText}] = await Promise.all([
    import('../../control/doctor.js'),
    import('../print/doctor.js'),
  ]);
  const {store} = session.control;
  const found = await look(store, repo);
  if (checks)
    found.push(
      ...(await (
        await import('../../control/trials.js')
      ).tryChecks(store, repo ?? '.', text => session.json || session.warn(text))),
    );
  if (smoke) found.push(await (await import('../../control/trials.js')).trySmoke(store, repo ?? '.'));
  const ok = found.every(diagnosis => diagnosis.ok);
  session.print({ok, checks: found}, () => diagnosesText(found));
  return ok ? 0 : 1;
}

export function addSetUpCommands(program: Command): void {
  define<InitFlags>(
    program,
    'init',
    'Set a repository up: find its checks, write .agent/project.yaml and register it',
    ['init', 'init --checks', 'init --docs'],
    async (session, _args, flags) => (await import('../init.js')).initRepo(session, flags),
  )
    .option('--repo <dir>', 'the repository', '.')
    .option(
      '--publish <consent>',
      'record whether its branches may be pushed: ask (default), auto or never',
      oneOf('ask', 'auto', 'never'),
    )
    .option('--docs', 'also write AGENTS.md, a wiki, memory and templates under docs/; no file is overwritten')
    .option('--checks', 'try set-up and the checks in the sandbox, without asking')
    .option('--no-checks', 'do not offer to try them')
    .option('-y, --yes', 'confirm the settings of the project file that widen the sandbox');
  define(
    program,
    'doctor',
    'Find what is wrong with git, the sandbox, the login, the settings or the home',
    ['doctor', 'doctor --checks', 'doctor --smoke'],
    doctor,
  )
    .option('--repo <dir>', 'the repository (default: the current one)')
    .option('--checks', 'also run set-up and the checks in the sandbox, with no model')
    .option('--smoke', 'also run one real read-only planner turn, which spends tokens');
  define<{dryRun?: boolean; all?: boolean}>(
    program,
    'gc',
    'Remove the worktrees of finished runs, after saving their content under a ref',
    ['gc --dry-run', 'gc'],
    async (session, _args, flags) => {
      const [{gc}, {gcText}] = await Promise.all([import('../../control/gc.js'), import('../print/gc.js')]);
      const report = await gc(session.control.store, flags);
      session.print(report, () => gcText(report));
    },
  )
    .option('--dry-run', 'say what would be done, and change nothing')
    .option('--all', 'also remove every free gate checkout and, if no run is at work, the caches');
}
