import type {Base, CheckResult, EvidenceFile, VerifierResult, Workspace} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {tail} from '../../core/text.js';
import {toMs} from '../../core/time.js';
import type {ToolServer} from '../../runtime/runtime.js';
import {type Checkout, withCheckout} from '../checkout/checkout.js';
import {Actions} from './actions.js';
import {briefing, TOOL_SERVER} from './briefing.js';
import {type Browser, openBrowser} from './browser.js';
import {type DevServer, type Failure, startDevServer} from './dev-server.js';
import {broken, type Judgement, judge, unavailable} from './judge.js';
import {BrowserRecord} from './record.js';
import {openSockets} from './sockets.js';
import {type Target, targetOf} from './target.js';

/** The running application, as a verifier's turn gets it. */
export type Visit = {
  readonly briefing: string;
  readonly tools: ToolServer;
  /** The verdict that the record supports, or why the claim is refused. */
  judge(claim: VerifierResult): Judgement | string;
};

type Subject = {readonly workspace: Workspace; readonly base: Base; readonly tree: string};
type Use = (visit: Visit) => Promise<void>;

const logOf = (path: string | null, caption: string): EvidenceFile[] => (path ? [{path, kind: 'log', caption}] : []);
const serverLog = ({log}: DevServer): EvidenceFile[] => logOf(log, "The dev server's output");

function setupFailed({status, command, output, problem, log}: CheckResult): Judgement {
  const files = logOf(log, "Set-up's output");
  if (status === 'cannot_run' && problem) return unavailable(problem, files);
  return broken('Set-up fails on this tree, so the dev server cannot start.', `$ ${command}\n${output}`, files);
}

/** The base decides whose fault it is that the dev server does not start. */
async function blame(checkout: Checkout, start: () => Promise<DevServer>, server: DevServer, {command}: Target) {
  const {output, problem} = server.failure() as Failure;
  checkout.scope.report('starting the dev server on the base');
  const onBase = (await checkout.hold(checkout.base.tree)) ? undefined : await start();
  const startsOnBase = onBase && !onBase.failure();
  await onBase?.stop();
  if (startsOnBase) {
    const summary = 'The dev server starts on the base, but not with this change.';
    return broken(summary, `$ ${command}\n${output}`, serverLog(server));
  }
  const message = `The dev server (\`${command}\`) does not start, nor does it on the base: ${problem?.message ?? tail(output, 600)}`;
  const next = problem?.next ?? 'Correct `dev_server` in .agent/project.yaml: its command must listen at its `url`.';
  return unavailable({message, next}, serverLog(server));
}

async function host(checkout: Checkout, target: Target, server: DevServer, browser: Browser, use: Use) {
  const {scope} = checkout;
  const record = new BrowserRecord(scope, checkout.tree);
  const [send, {serveTools}] = await Promise.all([
    browser.attach(server.dial, sighting => record.add(sighting)),
    import('./tools.js'),
  ]);
  if (typeof send !== 'function') return unavailable(send);
  const sockets = await openSockets();
  try {
    const argv = await serveTools(sockets, new Actions(send, record, target.url, scope.mask));
    const files = (): EvidenceFile[] => [...record.files, ...serverLog(server)];
    await use({
      briefing: briefing(target),
      tools: {name: TOOL_SERVER, argv, timeoutMs: toMs(scope.policy.tools.frontend.start_timeout) + 60_000},
      judge: claim => judge(claim, {record, target, crash: server.failure(), files: files()}),
    });
    return undefined;
  } finally {
    await sockets.close();
  }
}

/**
 * Serves exactly this tree from a gate checkout, and lends `use` a browser on it. When there is nothing to look at,
 * it gives the verdict instead, and `use` is not called.
 */
export async function visit(scope: Scope, {tree, ...subject}: Subject, use: Use): Promise<Judgement | undefined> {
  const target = await targetOf(scope);
  if ('next' in target) return unavailable(target);
  const kill = new AbortController();
  const killable = {...scope, signal: AbortSignal.any([scope.signal, kill.signal])};
  return withCheckout(killable, {...subject, logs: true}, async checkout => {
    const start = (): Promise<DevServer> => startDevServer(checkout, target, reason => kill.abort(reason));
    const browser = await openBrowser(scope, target);
    let server: DevServer | undefined;
    try {
      const setup = await checkout.hold(tree);
      if (setup) return setupFailed(setup);
      scope.report(`starting the dev server: ${target.command}`);
      server = await start();
      return await (server.failure()
        ? blame(checkout, start, server, target)
        : host(checkout, target, server, browser, use));
    } finally {
      const closing = browser.close();
      await Promise.resolve(server?.stop()).finally(() => closing);
    }
  });
}
