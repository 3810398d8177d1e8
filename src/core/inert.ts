// Text that GitHub would act on, made harmless. A zero-width space breaks the syntax and does not show.
const GAP = '\u200b';

const CLOSING =
  /(?<![a-z])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[\W_]*?(?:(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d|gh-\d|https?:\/\/\S{1,300}?\/(?:issues|pull)\/\d))/gi;
const MENTION = /(?<![a-z\d])@(?=[a-z\d])/gi;

/** A keyword closes an issue only when the reference follows it at once. */
const withoutClosing = (text: string): string => text.replace(CLOSING, '$1 issue');

/** Mentions nobody and closes nothing. A package's scope in the subject stays, since commit linters match on it. */
export function inertMessage(message: string): string {
  const subjectEnd = message.search(/\n|$/);
  const isScope = (at: number): boolean => at < subjectEnd && /^@[\w-]+\/\w/.test(message.slice(at, at + 200));
  return withoutClosing(message.replace(MENTION, (mark, at: number) => (isScope(at) ? mark : mark + GAP)));
}

/** The same for Markdown, where HTML, entities and images could also hide a mention or call out to a server. */
export const inertMarkdown = (text: string): string =>
  withoutClosing(text).replace(/@(?!\s|\u200b|$)|<(?=[a-z/!?])|&(?=#|\w+;)|!(?=\[)/gi, `$&${GAP}`);
