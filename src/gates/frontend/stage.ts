import type {Problem} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import type {Checkout} from '../checkout/checkout.js';
import {Actions} from './actions.js';
import {type Browser, openBrowser} from './browser.js';
import {type DevServer, startDevServer} from './dev-server.js';
import type {BrowserRecord} from './record.js';
import type {Target} from './target.js';

/** One dev server and one browser at a time, so that neither carries anything over from one tree to the next. */
export class Stage {
  private server?: DevServer;
  private browser?: Promise<Browser>;

  /** `kill` aborts the scope of the checkouts that it serves. */
  constructor(
    private readonly scope: Scope,
    readonly target: Target,
    private readonly kill: (reason: Error) => void,
  ) {}

  /** The browser is the slowest to start, so it can be given a head start. */
  startBrowser(): Promise<Browser> {
    this.browser ??= openBrowser(this.scope, this.target);
    return this.browser;
  }

  /** Serves the tree that the checkout holds. */
  async serve(checkout: Checkout): Promise<DevServer> {
    this.server = await startDevServer(checkout, this.target, this.kill);
    return this.server;
  }

  /** Hands on the browser, or the reason why it does not run. */
  async attach({dial}: DevServer, record: BrowserRecord): Promise<Actions | Problem> {
    const send = await (await this.startBrowser()).attach(dial, sighting => record.add(sighting));
    return typeof send === 'function' ? new Actions(send, record, this.target.url, this.scope.mask) : send;
  }

  async clear(): Promise<void> {
    const {server, browser} = this;
    [this.server, this.browser] = [undefined, undefined];
    const closing = browser?.then(({close}) => close()).catch(() => {});
    await Promise.resolve(server?.stop()).finally(() => closing);
  }
}
