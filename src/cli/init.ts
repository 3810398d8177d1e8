import type {Diagnosis} from '../control/doctor.js';
import {scaffoldDocs} from '../control/init/docs.js';
import {confirmWidening, type Initialised, init} from '../control/init/init.js';
import type {Written} from '../control/new-file.js';
import type {Repo} from '../core/generated/types.js';
import {plain} from '../core/text.js';
import {confirm} from './interact.js';
import {diagnosesText} from './print/doctor.js';
import {table} from './print/table.js';
import {writtenText} from './print/written.js';
import type {Session} from './session.js';

export type InitFlags = {repo: string; publish?: Repo['publish']; checks?: boolean; yes?: boolean; docs?: boolean};

function initText({repo, file, created, project, notes}: Initialised): string {
  const checks = Object.entries(project.checks ?? {}).map(([name, check]) => [
    `  check ${name}`,
    typeof check === 'string' ? check : check.run,
  ]);
  const settings = [
    ['  base branch', project.base_branch ?? "the repository's own"],
    ['  set-up', project.setup ?? 'none'],
    ...checks,
  ];
  return [
    plain(`Registered ${repo}, and ${created ? 'wrote' : 'kept'} ${file}`),
    table(settings),
    ...notes.map(plain),
  ].join('\n');
}

function docsText(docs: Written): string {
  const next = docs.written.length > 0 ? '\nFill them in and commit them: agents read what the base branch holds.' : '';
  return `Documents:\n${writtenText(docs)}${next}`;
}

export async function initRepo(session: Session, flags: InitFlags): Promise<number> {
  const {store} = session.control;
  const result = await init(store, flags.repo, flags.publish);
  if (!session.json) session.print(result, () => initText(result));
  const docs = flags.docs ? scaffoldDocs(result.repo) : undefined;
  if (docs && !session.json) session.print(docs, () => docsText(docs));
  let {unconfirmed} = result;
  if (unconfirmed) {
    session.warn(`The project file widens the sandbox:\n${unconfirmed.lines.map(line => `  ${line}`).join('\n')}`);
    if (flags.yes || (await confirm('Allow that for this repository?', false))) {
      await confirmWidening(store, result.repo, unconfirmed);
      unconfirmed = null;
    } else session.warn('Not confirmed: the first run will ask, or use `harness init --yes`.');
  }
  const hasCommands = result.project.setup !== undefined || Object.keys(result.project.checks ?? {}).length > 0;
  const shouldTry =
    flags.checks ??
    (hasCommands &&
      !unconfirmed &&
      (await confirm('Try set-up and the checks in the sandbox now? No model is used.', true)));
  const tried: Diagnosis[] = shouldTry
    ? await (await import('../control/trials.js')).tryChecks(
        store,
        result.repo,
        text => session.json || session.warn(text),
      )
    : [];
  const isFine = tried.every(({ok}) => ok);
  const next = isFine ? 'Next: harness run "your first task"' : 'Next: fix that, then harness doctor --checks';
  session.print({...result, unconfirmed, checks: tried, docs}, () =>
    [diagnosesText(tried), next].filter(Boolean).join('\n'),
  );
  return isFine ? 0 : 1;
}
