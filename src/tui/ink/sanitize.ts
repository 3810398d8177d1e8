import stockSanitize from 'stock-ink/sanitize-ansi.js';

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const MORE_THAN_STYLES = /\x1b(?!\[[\d;]*m)|[\x80-\x9f]/;

/** Ink tokenises each text to drop all escapes but styles. Text with no others comes out as it went in. */
export default (text: string): string => (MORE_THAN_STYLES.test(text) ? stockSanitize(text) : text);
