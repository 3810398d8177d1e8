/** Also bounds the tokenizer, whose time on one unbroken word grows faster than the word. */
export const SECTION_CHARS = 1600;

/** A heading starts a new section only once there is this much, so that a short document stays in one piece. */
const SHORT_CHARS = 700;

const LINE_PIECES = new RegExp(`[^\\n]{1,${SECTION_CHARS / 2}}\\n?|\\n`, 'gu');

export const isHeading = (line: string): boolean => /^#{1,6} /.test(line);

/** Splits at headings, or else at lines. Joined again, the sections are the text. */
export function sectionsOf(text: string): string[] {
  const sections: string[] = [];
  let open = '';
  for (const [line] of text.matchAll(LINE_PIECES)) {
    if (open && (open.length + line.length > SECTION_CHARS || (open.length > SHORT_CHARS && isHeading(line)))) {
      sections.push(open);
      open = '';
    }
    open += line;
  }
  return open ? [...sections, open] : sections;
}

/** A document without its comments. One that has only headings left, such as a template, says nothing. */
export function proseOf(text: string): string {
  const prose = text.replace(/^<!--(?:(?!<!--)[\s\S])*?-->\n*/gm, '');
  return prose.split('\n').some(line => line.trim() !== '' && !isHeading(line)) ? prose : '';
}
