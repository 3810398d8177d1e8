import {follow} from '../control/follow.js';
import type {FeedLine, RunView} from '../core/generated/types.js';
import {shortId} from '../core/text.js';
import {isStopped} from '../runs/state.js';
import {stopSignals} from './interact.js';
import {feedText} from './print/feed.js';
import {reviewText} from './print/review.js';
import type {Session} from './session.js';

const exitStatusOf = ({state}: RunView): number => (state === 'completed' ? 0 : isStopped(state) ? 1 : 3);

/** Shows a run's progress on stderr until it is at rest, then the result. With no service, this process works it. */
export async function followToEnd(session: Session, id: string, since = 0): Promise<number> {
  const {control, json, verbose} = session;
  const stop = stopSignals().first;
  const onLines = (lines: readonly FeedLine[]): void => {
    const text = json
      ? ''
      : feedText(
          lines.filter(({at}) => at >= since),
          verbose,
        );
    if (text) process.stderr.write(`${text}\n`);
  };
  const run = await follow(control.store, id, {onLines, stop, works: true, verbose});
  const review = json ? undefined : await control.review(id);
  session.print(run, () => (review ? `\n${reviewText(review)}` : ''));
  if (!stop.aborted || run.state === 'completed') return exitStatusOf(run);
  session.warn(
    `Nothing is lost: \`harness follow ${shortId(id)}\` goes on with it, and \`harness abort ${shortId(id)}\` stops it.`,
  );
  return 130;
}
