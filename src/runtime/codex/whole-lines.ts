import type {Codex} from '@openai/codex-sdk';

type Exec = {run(args: unknown): AsyncIterable<string>};

const endsInString = (json: string): boolean => json.replace(/\\.|[^"\\]+/gs, '').length % 2 === 1;

/** Joins the lines of JSON that were split inside a string. */
export async function* rejoin(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let start = '';
  for await (const line of lines) {
    const isOpen = Boolean(start) !== endsInString(line);
    if (!isOpen) yield start + line;
    start = isOpen ? `${start}${line}\u2028` : '';
  }
}

/**
 * The SDK reads events with readline, which in newer versions of Node also splits at U+2028 and U+2029, and then
 * fails the turn on the pieces. It has no public place to mend that. This also drops the half line of a killed Codex.
 */
export function mendLines(codex: Codex): void {
  const {exec} = codex as unknown as {exec: Exec};
  const run = exec.run.bind(exec);
  exec.run = args => rejoin(run(args));
}
