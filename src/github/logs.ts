import {LIMITS} from '../core/limits.js';
import type {Mask} from '../core/mask.js';
import {head, oneLine, plural, tail} from '../core/text.js';
import type {Check} from './checks.js';
import type {GitHub} from './client.js';
import {Refusal} from './trouble.js';

/** The end of a stream, from the start of a line: a secret that was cut in two could not be masked. */
async function endOf(stream: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let [kept, read] = [0, 0];
  for await (const chunk of stream) {
    chunks.push(chunk);
    kept += chunk.length;
    read += chunk.length;
    while (kept - (chunks[0] as Uint8Array).length >= LIMITS.checkLogBytes) kept -= chunks.shift()?.length ?? 0;
    if (read > LIMITS.ciDownloadBytes) break;
  }
  const text = Buffer.concat(chunks).toString();
  const [lacksStart, lacksEnd] = [kept < read, read > LIMITS.ciDownloadBytes];
  const lines = text.slice(lacksStart ? text.search(/\n|$/) : 0, lacksEnd ? text.lastIndexOf('\n') + 1 : undefined);
  return `${lacksStart ? '[earlier lines cut]' : ''}${lines}${lacksEnd ? '[later lines cut]' : ''}`;
}

/** Actions stamps each line with the time, and goes on to log its clean-up after the error. */
function upToTheError(log: string): string {
  const lines = log.split(/\r?\n/).map(line => line.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /, ''));
  const last = lines.findLastIndex(line => line.startsWith('##[error]'));
  return lines.slice(0, last === -1 ? undefined : last + 1).join('\n');
}

async function logOf(github: GitHub, repo: string, {job, summary}: Check): Promise<string> {
  if (job === null) return summary || 'It gave no details.';
  try {
    return upToTheError(await endOf(await github.download(`/repos/${repo}/actions/jobs/${job}/logs`)));
  } catch (error) {
    const isTooSlow = error instanceof Error && error.name === 'TimeoutError';
    if (!(error instanceof Refusal) && !isTooSlow) throw error;
    return `${summary}\nIts log cannot be read: ${error.message}`.trim();
  }
}

/** What the failed checks printed, masked: `kept` for the run's folder, and `brief` for a prompt. */
export async function failedLogs(
  github: GitHub,
  repo: string,
  checks: readonly Check[],
  mask: Mask,
): Promise<{kept: string; brief: string}> {
  const failed = checks.filter(({result}) => result === 'failed');
  const logs: {name: string; text: string}[] = [];
  for (const check of failed.slice(0, LIMITS.ciJobs)) {
    logs.push({name: head(oneLine(mask(check.name)), 200), text: mask(await logOf(github, repo, check))});
  }
  const more = failed.length > logs.length ? [`${plural(failed.length - logs.length, 'more check')} failed.`] : [];
  const within = (chars: number): string =>
    [
      ...logs.map(({name, text}) => `The check "${name}" failed.\n${tail(text, Math.floor(chars / logs.length))}`),
      ...more,
    ].join('\n\n');
  return {kept: within(LIMITS.ciKeptChars), brief: within(LIMITS.ciLogChars)};
}
