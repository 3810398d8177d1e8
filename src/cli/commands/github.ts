import {resolve} from 'node:path';
import type {Command} from 'commander';
import type {Mode, RunView} from '../../core/generated/types.js';
import {plain, shellQuote, shortId} from '../../core/text.js';
import {define, integer, oneOf} from '../define.js';

type IssueFlags = {repo: string; mode?: Mode; priority?: number; follow?: boolean};

export function addGitHubCommands(program: Command): void {
  define<IssueFlags>(
    program,
    'issue <number>',
    'Queue a GitHub issue, by number or URL',
    ['issue 212', 'issue https://github.com/acme/shop/issues/212 --follow'],
    async (session, [issue = ''], {repo, mode, priority, follow}) => {
      const path = process.env.PATH ?? '';
      const outcome = await session.control.act({type: 'issue', issue, repo: resolve(repo), path, mode, priority});
      const run = outcome.runs[0] as RunView;
      if (follow) return (await import('../follow.js')).followToEnd(session, run.id);
      const where = `Its journal: harness notes journal ${shortId(run.id)}\nIts card: harness notes board tasks${repo === '.' ? '' : ` --repo ${shellQuote(repo)}`}`;
      session.print(run, () => plain(`${outcome.message}\n${where}`));
      outcome.warnings.forEach(session.warn);
      return 0;
    },
  )
    .option('--repo <dir>', 'the repository', '.')
    .option('--mode <mode>', 'auto (default), fast, full or goal', oneOf('auto', 'fast', 'full', 'goal'))
    .option('--priority <n>', 'from -100 to 100; higher goes first', integer(-100, 100))
    .option('-f, --follow', 'then follow the run, as `harness follow` does');
  define(
    program,
    'publish <run>',
    'Push a completed run and open its pull request; its later commits follow',
    ['publish c44e'],
    async (session, [run = '']) => {
      const since = Date.now();
      const {runs} = await session.control.act({type: 'publish', run, sshAuthSock: process.env.SSH_AUTH_SOCK});
      const {id} = runs[0] as RunView;
      const status = await (await import('../follow.js')).followToEnd(session, id, since);
      // A run that may not be pushed is completed all the same.
      return status === 0 && (await session.control.review(id)).landing ? 1 : status;
    },
  );
}
