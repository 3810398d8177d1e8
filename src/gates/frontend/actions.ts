import {LIMITS} from '../../core/limits.js';
import type {Mask} from '../../core/mask.js';
import {head, tail} from '../../core/text.js';
import type {Send} from './browser.js';
import type {Command, Reply} from './driver/protocol.js';
import type {BrowserRecord} from './record.js';

type Page = Exclude<Reply, {error: string}>;
type Interaction = Extract<Command, {type: 'click' | 'type' | 'press'}>;

/** A step that can be taken again on another tree, where an element is known by what it is and not by its ref. */
export type Move =
  {readonly path: string; readonly width?: number} | {readonly command: Interaction; readonly element?: Element};
type Element = {readonly name: string; readonly nth: number};

const WORTH_TELLING: readonly string[] = ['page-error', 'failed-request', 'outside'];

function describe(command: Interaction, element?: string): string {
  if (command.type === 'press') return `press ${command.key}`;
  return command.type === 'click' ? `click ${element}` : `type ${JSON.stringify(command.text)} into ${element}`;
}

/** What the verifier can do in the browser. Each action enters the record only once it has really happened. */
export class Actions {
  readonly moves: Move[] = [];
  private tree = '';
  private isLoaded = false;
  private told = 0;

  constructor(
    private readonly send: Send,
    private readonly record: BrowserRecord,
    private readonly start: URL,
    private readonly mask: Mask,
  ) {}

  async open(path: string, width?: number): Promise<string> {
    const url = URL.parse(path, this.start.href);
    if (url?.origin !== this.start.origin || url.protocol !== this.start.protocol) {
      throw new Error(`Only pages of ${this.start.origin} can be opened.`);
    }
    const step = `open ${url.href.slice(url.origin.length)}${width ? ` at ${width} pixels wide` : ''}`;
    this.moves.push({path, width});
    this.record.begin();
    const wasLoaded = this.isLoaded;
    this.isLoaded = false;
    const page = await this.ask({type: 'open', url: url.href, width});
    // A jump within a page has no status.
    this.isLoaded = (page.status ? page.status < 400 : wasLoaded) && URL.parse(page.url)?.origin === url.origin;
    this.record.add(
      this.isLoaded ? {kind: 'load', text: step} : {kind: 'failed-action', text: `${step}: ${page.status}`},
    );
    return this.show(page);
  }

  async interact(command: Interaction): Promise<string> {
    const element = 'ref' in command ? this.elementAt(command.ref) : undefined;
    const step = describe(command, element?.name);
    this.moves.push({command, element});
    this.record.begin(step);
    const page = await this.ask(command).catch(error => {
      this.record.add({kind: 'failed-action', text: `${step}: ${error.message}`});
      throw error;
    });
    if (this.isLoaded) this.record.add({kind: 'interaction', text: step});
    else this.record.add({kind: 'failed-action', text: `${step}: on a page that did not load`});
    return this.show(page);
  }

  /** Fails when this page has no such element. */
  async repeat(move: Move): Promise<string> {
    if ('path' in move) return this.open(move.path, move.width);
    const {command, element} = move;
    if (command.type === 'press') return this.interact(command);
    // The verifier took its time between steps, in which a page may have gone on drawing.
    await this.snapshot();
    const twin = this.elements().filter(({name}) => name === element?.name)[element?.nth ?? 0];
    return this.interact({...command, ref: twin?.ref ?? 'like it'});
  }

  async snapshot(): Promise<string> {
    return this.show(await this.ask({type: 'snapshot'}));
  }

  /** A PNG in base 64, in which the elements that show a secret are covered. */
  async screenshot(caption: string): Promise<string> {
    if (this.record.screenshots.length >= LIMITS.screenshots) {
      throw new Error(`The limit of ${LIMITS.screenshots} screenshots is reached.`);
    }
    const {content: text} = await this.ask({type: 'text'});
    const masked = this.mask(text);
    const cover = text.split(/[\n\t]/).filter(line => line.trim() && !masked.includes(line));
    const {content} = await this.ask({type: 'screenshot', cover});
    this.record.addScreenshot(Buffer.from(content, 'base64'), caption, this.isLoaded);
    return content;
  }

  console(): string {
    const seen = this.record.entries.filter(({kind}) => kind === 'console' || WORTH_TELLING.includes(kind));
    return tail(seen.map(({kind, text}) => `[${kind}] ${text}`).join('\n'), LIMITS.pageChars) || 'Nothing was logged.';
  }

  private elements(): {ref: string; name: string}[] {
    return this.tree.split('\n').flatMap(line => {
      const ref = /\[ref=(\w+)\]/.exec(line)?.[1];
      return ref ? {ref, name: head(line.replace(/^\s*- | \[[\w=]+\]|:$/g, ''), 120)} : [];
    });
  }

  private elementAt(ref: string): Element {
    const all = this.elements();
    const found = all.find(element => element.ref === ref);
    if (!found) throw new Error(`The last snapshot has no element ${ref}.`);
    return {name: found.name, nth: all.filter(({name}) => name === found.name).indexOf(found)};
  }

  private async ask(command: Command): Promise<Page> {
    const reply = await this.send(command);
    if ('error' in reply) throw new Error(head(this.mask(reply.error), LIMITS.browserEntryChars));
    return reply;
  }

  private show({url, status, content}: Page): string {
    this.tree = this.mask(content);
    const news = this.record.entries.slice(this.told).filter(({kind}) => WORTH_TELLING.includes(kind));
    this.told = this.record.entries.length;
    return [
      `${this.mask(url)}${status ? ` answered ${status}` : ''}`,
      head(news.map(({kind, text}) => `[${kind}] ${text}`).join('\n'), LIMITS.pageChars / 4),
      head(this.tree, LIMITS.pageChars),
    ]
      .filter(Boolean)
      .join('\n');
  }
}
