/** Wraps text from elsewhere in a tag that the text cannot close. */
export const block = (tag: string, text: string): string =>
  `<${tag}>\n${text.trimEnd().replace(new RegExp(`</(?=\\s*${tag}\\b)`, 'gi'), '<\\/')}\n</${tag}>`;

/** A text, or nothing to say. */
export type Maybe = string | false | null | undefined;

export const paragraphs = (...parts: readonly Maybe[]): string => parts.filter(Boolean).join('\n\n');
