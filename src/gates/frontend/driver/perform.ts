import type {BrowserContext, Page} from 'playwright-core';
import {LIMITS} from '../../../core/limits.js';
import type {Command, Launch, Reply} from './protocol.js';
import type {Watch} from './watch.js';

export const VIEWPORT = {width: 1280, height: 800};

/** Gives the status of a page that it loads. */
async function act(page: Page, command: Command, {startMs}: Launch): Promise<number | undefined> {
  if (command.type === 'open') {
    await page.setViewportSize({...VIEWPORT, width: command.width ?? VIEWPORT.width});
    // A dev server may compile a page when it is first asked for.
    return (await page.goto(command.url, {timeout: startMs}))?.status();
  }
  if (command.type === 'click') await page.locator(`aria-ref=${command.ref}`).click();
  if (command.type === 'press') await page.keyboard.press(command.key);
  if (command.type === 'type') {
    const field = page.locator(`aria-ref=${command.ref}`);
    const isList = await field.evaluate(element => element.tagName === 'SELECT');
    await (isList ? field.selectOption(command.text) : field.fill(command.text));
  }
  return undefined;
}

async function look(page: Page, command: Command): Promise<string> {
  if (command.type === 'screenshot') {
    return (await page.screenshot({mask: command.cover.map(text => page.getByText(text))})).toString('base64');
  }
  const content = await (command.type === 'text' ? page.innerText('body') : page.ariaSnapshot({mode: 'ai'}));
  return content.slice(0, 10 * LIMITS.pageChars);
}

/** Acts on the newest tab, as a person who follows a link would. */
export async function perform(context: BrowserContext, watch: Watch, launch: Launch, command: Command): Promise<Reply> {
  const newest = async (): Promise<Page> => context.pages().at(-1) ?? context.newPage();
  const page = await newest();
  if (command.type !== 'open' && URL.parse(page.url())?.origin !== launch.origin) {
    return {error: 'No page of the dev server is open. Call open first.'};
  }
  let status: number | undefined;
  if (['open', 'click', 'type', 'press'].includes(command.type)) {
    watch.renew();
    status = await act(page, command, launch);
    await watch.settle();
  }
  const shown = await newest();
  return {content: await look(shown, command), url: shown.url(), status};
}
