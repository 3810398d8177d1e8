import type {Command} from 'commander';
import type {Action} from '../../core/generated/types.js';
import {plural} from '../../core/text.js';
import {define, integer, oneOf} from '../define.js';
import type {Session} from '../session.js';

type Flags = {workers?: number; untilIdle?: boolean; untilUnwatched?: boolean; orDemo?: boolean};

const WORKERS = integer(1, 32);
const withWorkers = (command: Command): Command =>
  command.option('--workers <n>', 'how many tasks run at once (default 3)', WORKERS);

async function serve(session: Session, _args: string[], {workers, untilIdle, untilUnwatched}: Flags): Promise<void> {
  const [{runService}, {stopSignals}, {logFile}, {countsText}] = await Promise.all([
    import('../../service/service.js'),
    import('../interact.js'),
    import('../../core/log.js'),
    import('../print/board.js'),
  ]);
  const {control, verbose, json} = session;
  const {first: drain, second: halt} = stopSignals();
  await runService(control.store, {
    workers,
    verbose,
    leavesWhen: untilIdle ? 'idle' : untilUnwatched ? 'unwatched' : undefined,
    drain,
    halt,
    onReady: count =>
      json || session.warn(`Serving with ${plural(count, 'worker')}. The log is ${logFile(control.store.home)}`),
  });
  const board = await control.board({limit: 1000});
  session.print(board, () => countsText(board));
}

async function service(session: Session, [word = '']: string[], {workers}: Flags): Promise<number> {
  const verb = oneOf('start', 'stop', 'restart', 'status')(word);
  const [{startService, stopService}, {serviceText}] = await Promise.all([
    import('../../control/service-process.js'),
    import('../print/board.js'),
  ]);
  const {control, verbose} = session;
  const before = await control.board({limit: 1});
  if (verb === 'stop' || verb === 'restart') await stopService(control.store.home, {wait: true});
  if (verb === 'start' || verb === 'restart') {
    const {started} = await startService(control.store, {
      workers: workers ?? (before.service.workers || undefined),
      verbose,
    });
    if (!started) (await import('../../control/service-process.js')).keepService(control.store.home);
    if (!started && workers) await control.act({type: 'workers', count: workers});
  }
  const board = await control.board({limit: 1});
  session.print({...board.service, running: board.service.state !== 'stopped', pauses: board.pauses}, () =>
    serviceText(board),
  );
  return verb === 'status' && board.service.state !== 'running' ? 1 : 0;
}

async function demo({verbose}: Session): Promise<void> {
  await (await import('../../demo/demo.js')).runDemo({verbose});
}

async function tui(session: Session, _args: string[], {workers, orDemo}: Flags): Promise<void> {
  const {openHome} = await import('../../core/home.js');
  const setting = {home: openHome(), env: process.env};
  if (orDemo && !(await (await import('../../control/has-account.js')).hasAccount(setting))) return demo(session);
  await (await import('../../tui/open.js')).openControlRoom({...setting, workers, verbose: session.verbose});
}

export function addServiceCommands(program: Command): void {
  const act = (usage: string, summary: string, example: string, build: (args: string[]) => Action): Command =>
    define(program, usage, summary, [example], async (session, args) => {
      const {message} = await session.control.act(build(args));
      session.print({message}, () => message);
    });
  withWorkers(
    define(
      program,
      'tui',
      'Open the control room, with its own service or the one that is running',
      ['tui', 'tui --workers 5'],
      tui,
    ),
  ).option('--or-demo', 'open the demo instead when Codex has no login or provider');
  define(program, 'demo', 'Open the control room on a throwaway repository, with a scripted model', ['demo'], demo);
  withWorkers(
    define(program, 'serve', 'Run the service without a screen', ['serve --workers 5', 'serve --until-idle'], serve),
  )
    .option('--until-idle', 'exit when every run is completed, stopped or waiting for a person')
    .option('--until-unwatched', 'likewise, but only once no control room is open');
  withWorkers(
    define(
      program,
      'service <start|stop|restart|status>',
      'Run the service in the background',
      ['service start', 'service status'],
      service,
    ),
  );
  act('pause', 'Start no further task', 'pause', () => ({type: 'pause'}));
  act('unpause', 'End a pause, also one for quota or login', 'unpause', () => ({type: 'unpause'}));
  act('workers <n>', "Change the running service's number of workers", 'workers 5', ([count = '']) => ({
    type: 'workers',
    count: WORKERS(count),
  }));
}
