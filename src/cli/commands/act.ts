import {resolve} from 'node:path';
import type {Command} from 'commander';
import {badInput} from '../../core/errors.js';
import type {Action} from '../../core/generated/types.js';
import {LIMITS} from '../../core/limits.js';
import {plain, tail} from '../../core/text.js';
import {define, integer, repeated} from '../define.js';

type Flags = {follow?: boolean; tree?: string; reason?: string; file?: string; attach?: string[]};
type Build = (run: string, words: string[], flags: Flags) => Action | Promise<Action>;

const textOf = async (words: string[], file: string | undefined, what: string, maxBytes?: number): Promise<string> =>
  (await import('../interact.js')).textFrom(words, file, what, maxBytes);

const judging =
  (type: 'approve' | 'reject'): Build =>
  (run, words, {tree, reason}) => ({type, run, tree, note: (reason ?? words.join(' ')).trim() || undefined});

const saying =
  (type: 'answer' | 'steer' | 'revise'): Build =>
  async (run, words, {file, attach}) => ({
    type,
    run,
    text: await textOf(words, file, 'text'),
    attachments: attach?.map(path => resolve(path)),
  });

const goingOn =
  (type: 'retry' | 'resume'): Build =>
  run => ({type, run, sshAuthSock: process.env.SSH_AUTH_SOCK});

export function addActCommands(program: Command): void {
  const act = (usage: string, summary: string, examples: string[], build: Build): Command =>
    define<Flags>(program, usage, summary, examples, async (session, [ref = '', ...words], flags) => {
      const since = Date.now();
      const {message, runs, warnings} = await session.control.act(await build(ref, words, flags));
      if (flags.follow && runs[0]) return (await import('../follow.js')).followToEnd(session, runs[0].id, since);
      session.print(runs[0], () => plain(message));
      warnings.forEach(session.warn);
      return 0;
    }).option('-f, --follow', 'then follow the run, as `harness follow` does');
  const judge = (command: Command): Command =>
    command
      .option('--reason <text>', 'why; it is recorded')
      .option('--tree <hash>', 'refuse unless this is still the tree');
  const say = (command: Command): Command =>
    command
      .option('--file <file>', 'read the text from a file')
      .option('--attach <file>', 'a file for the agent; may be repeated', repeated);

  judge(
    act(
      'approve <run> [reason...]',
      'Allow what the run asks for; `harness why` says what that is',
      ['approve k7f2', 'approve k7f2 --follow'],
      judging('approve'),
    ),
  );
  judge(
    act(
      'reject <run> [reason...]',
      'Refuse it: with a reason the work goes back, without one the run stops',
      ['reject k7f2 "Keep the old key valid for a day"'],
      judging('reject'),
    ),
  );
  act(
    'repair <run>',
    'Have the findings or red checks that it asks about repaired, not accepted',
    ['repair k7f2'],
    run => ({type: 'repair', run}),
  );
  say(
    act(
      'answer <run> [text...]',
      "Answer the agent's question",
      ['answer m1c9 "PostgreSQL"', 'answer m1c9 2'],
      saying('answer'),
    ),
  );
  say(
    act(
      'steer <run> [text...]',
      'Interrupt the agent with a note',
      ['steer p0d3 "Leave the API as it is"'],
      saying('steer'),
    ),
  );
  say(
    act(
      'revise <run> [text...]',
      'Reopen a finished run on the same thread and branch',
      ['revise c44e "Good, but rename it to total"'],
      saying('revise'),
    ),
  );
  act(
    'retry <run>',
    'Go on with a stopped or waiting run, with its settings read again',
    ['retry b2e8'],
    goingOn('retry'),
  );
  act(
    'resume <run>',
    'Go on with a run that you held, or that stopped, from where it is',
    ['resume b2e8 --follow'],
    goingOn('resume'),
  );
  act('abort <run>', 'Stop a run and its agent; the work is kept', ['abort p0d3'], run => ({type: 'abort', run}));
  act('dismiss <run>', 'Take a finished run off the board; its branch and its work stay', ['dismiss b2e8'], run => ({
    type: 'dismiss',
    run,
  }));
  act('sync <run>', 'Bring a run up to its base, and gate it again', ['sync c44e'], run => ({type: 'sync', run}));
  act(
    'hold <run>',
    'Stop the agent so that you can edit the workspace; `resume` gates your edits',
    ['hold p0d3 && cd "$(harness path p0d3)"'],
    run => ({type: 'hold', run}),
  );
  act(
    'ci-failed <run>',
    "Have a completed run repaired from its CI's log",
    ['ci-failed c44e --file job.log'],
    async (run, _words, {file}) => ({
      type: 'ci-failed',
      run,
      log: tail(await textOf([], file, 'log', LIMITS.attachmentBytes), LIMITS.ciLogChars),
    }),
  ).option('--file <file>', 'the log; by default standard input');
  act('priority <run> <n>', "Change a run's priority, from -100 to 100", ['priority m1c9 50'], (run, [text = '']) => {
    if (!/^[+-]?\d+$/.test(text))
      throw badInput('usage', `"${text}" is not a priority.`, 'Give a whole number from -100 to 100.');
    return {type: 'priority', run, priority: integer(-100, 100)(text)};
  });
}
