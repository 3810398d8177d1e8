/** Wraps text from elsewhere in a tag that the text cannot close. */
export const block = (tag: string, text: string): string =>
  `<${tag}>\n${text.trimEnd().replace(new RegExp(`</(?=\\s*${tag}\\b)`, 'gi'), '<\\/')}\n</${tag}>`;

export const paragraphs = (...parts: readonly (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n');
