import {connect} from 'node:net';
import {createInterface} from 'node:readline';
import {setTimeout as sleep} from 'node:timers/promises';
import {messageOf} from '../../../core/errors.js';
import {fence} from './fence.js';
import {perform, VIEWPORT} from './perform.js';
import {type Command, commandSocket, type Launch, type Message, type Reply} from './protocol.js';
import {watch} from './watch.js';

/** Nothing imports this module statically, so the bundle gives it a file of its own, which a process can start from. */
export const location = import.meta.url;

const ACTION_MS = 15_000;

/** The driver: a process of its own, so that no page can keep the service busy. It connects once the browser is up. */
export async function drive(launch: Launch): Promise<void> {
  // Playwright kills the browser as this process exits, and the browser ends by itself when its pipe closes.
  const exit = (): never => process.exit();
  process.on('SIGTERM', exit);
  const {chromium} = await import('playwright-core');
  const options = {executablePath: launch.browser, chromiumSandbox: launch.hasOwnSandbox, timeout: launch.startMs};
  const browser = await chromium.launch({...options, args: await fence(launch), handleSIGTERM: false});
  // The browser runs, so the model can start on its turn while the first page is made.
  const socket = connect(commandSocket(launch.dir)).on('close', exit).on('error', exit);
  // Only the dev server is in reach, and its certificate is its own.
  const context = await browser.newContext({viewport: VIEWPORT, acceptDownloads: false, ignoreHTTPSErrors: true});
  context.setDefaultTimeout(ACTION_MS);
  // With a listener, a file input opens no dialog on the user's files.
  context.on('page', page => page.on('filechooser', () => {}));
  await context.newPage();

  const send = (message: Message): void => void socket.write(`${JSON.stringify(message)}\n`);
  const watcher = watch(context, launch, seen => send({seen}));
  for await (const line of createInterface(socket)) {
    const command: Command = JSON.parse(line);
    // Some calls have no limit of their own, and wait for as long as a script of the page spins.
    const limit = 3 * ACTION_MS + (command.type === 'open' ? launch.startMs : 0);
    const hung = sleep<Reply>(limit, {error: 'The page does not respond.'});
    const done = perform(context, watcher, launch, command).catch(error => ({error: messageOf(error)}));
    send({reply: await Promise.race([done, hung])});
  }
}
