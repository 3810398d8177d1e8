import {appendFileSync, mkdirSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {BrowserEntry, EvidenceFile} from '../../core/generated/types.js';
import {runDir} from '../../core/home.js';
import {LIMITS} from '../../core/limits.js';
import type {Scope} from '../../core/scope.js';
import {head, oneLine, shortHash} from '../../core/text.js';
import type {Sighting} from './driver/protocol.js';

const STEPS: readonly string[] = ['load', 'interaction'];

/** An uncaught error that followed an interaction, with the steps that led to it. */
export type Fault = {readonly error: string; readonly steps: readonly string[]};

/** Without its stack, whose lines move with any edit. */
export const headlineOf = (error: string): string => error.split('\n', 1)[0] as string;

/** What was done and seen in the browser on one tree. Only harness writes it, where no sandbox can. */
export class BrowserRecord {
  readonly entries: BrowserEntry[] = [];
  readonly screenshots: EvidenceFile[] = [];
  /** By the interaction and the error's headline. */
  readonly faults = new Map<string, Fault>();
  /** The interaction that the page is answering, if it has had one since it was opened. */
  private cause: string | undefined;
  private readonly errorsOnLoad = new Set<string>();
  private readonly counts = new Map<string, number>();
  private readonly folder: string;
  private readonly journal: string;

  constructor(
    private readonly scope: Scope,
    tree: string,
  ) {
    this.folder = join('artifacts', 'frontend-evidence', shortHash(tree));
    this.journal = join(this.folder, 'browser.jsonl');
    rmSync(this.inRun(this.folder), {recursive: true, force: true});
    mkdirSync(this.inRun(this.folder), {recursive: true});
    writeFileSync(this.inRun(this.journal), '');
  }

  get files(): EvidenceFile[] {
    const caption = 'Interactions, console messages, page errors and requests';
    return [...this.screenshots, {path: this.journal, kind: 'record', caption}];
  }

  get steps(): string[] {
    return this.entries.filter(({kind}) => STEPS.includes(kind)).map(({text}) => text);
  }

  count(kind: BrowserEntry['kind']): number {
    return this.counts.get(kind) ?? 0;
  }

  /** An action is about to be taken: this interaction, or else the loading of a page. */
  begin(interaction?: string): void {
    this.cause = interaction && this.clean(interaction);
  }

  add(sighting: Sighting): void {
    const {kind} = sighting;
    const text = this.clean(sighting.text);
    // Before the cap, so that no flood of entries can hide a fault.
    if (kind === 'page-error') this.blame(text);
    const count = this.count(kind) + 1;
    this.counts.set(kind, count);
    if (count > LIMITS.browserEntries + 1) return;
    const kept = count > LIMITS.browserEntries ? `[further ${kind} entries cut]` : text;
    const entry: BrowserEntry = {version: 1, at: Date.now(), kind, text: kept};
    this.entries.push(entry);
    appendFileSync(this.inRun(this.journal), `${JSON.stringify(entry)}\n`);
  }

  /** A picture of a page that did not load is kept for a person, and proves nothing. */
  addScreenshot(png: Buffer, said: string, isLoaded: boolean): void {
    const path = join(this.folder, `${String(this.screenshots.length + 1).padStart(2, '0')}.png`);
    const caption = head(oneLine(this.clean(said)), 200);
    writeFileSync(this.inRun(path), png);
    this.screenshots.push({path, kind: 'screenshot', caption});
    this.add({kind: isLoaded ? 'screenshot' : 'failed-action', text: `${path}: ${caption}`});
  }

  private blame(error: string): void {
    if (this.cause === undefined) {
      if (this.errorsOnLoad.size < LIMITS.browserEntries) this.errorsOnLoad.add(error);
      return;
    }
    const key = `${this.cause}\n${headlineOf(error)}`;
    if (this.errorsOnLoad.has(error) || this.faults.has(key) || this.faults.size === LIMITS.browserEntries) return;
    const {steps} = this;
    this.faults.set(key, {error, steps: (steps.at(-1) === this.cause ? steps : [...steps, this.cause]).slice(-12)});
  }

  private clean(text: string): string {
    return head(this.scope.mask(text), LIMITS.browserEntryChars);
  }

  private inRun(path: string): string {
    return join(runDir(this.scope.home, this.scope.runId), path);
  }
}
