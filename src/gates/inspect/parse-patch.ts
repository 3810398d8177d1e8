/** A run of changed lines, with no unchanged line inside it. Each of its lines ends in a line break. */
export type Hunk = {
  /** The number, in the new file, of its first added line. */
  readonly line: number;
  readonly added: string;
  readonly removed: string;
  /** The few unchanged lines just above it. */
  readonly above: string;
};

export type FilePatch = {
  readonly path: string;
  /** Differs from `path` for a renamed file. */
  readonly from: string;
  /** Blob ids, absent on the side where the file is not. Both are absent when only the name or mode changed. */
  readonly before?: string;
  readonly after?: string;
  readonly isNew: boolean;
  readonly mode?: string;
  readonly hunks: readonly Hunk[];
  /** Too large to read: there are no hunks. */
  readonly isCut: boolean;
};

const ESCAPES: Record<string, string> = {a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r'};

const unquote = (name: string): string =>
  name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
        )
    : name;

function parseHunks(text: string, start: number): Hunk[] {
  const hunks: Hunk[] = [];
  let open: {-readonly [Key in keyof Hunk]: Hunk[Key]} | undefined;
  let [line, above] = [0, ''];
  for (let at = start; at < text.length; ) {
    const end = text.indexOf('\n', at) + 1 || text.length;
    const [sign, content] = [text[at], text.slice(at + 1, end)];
    at = end;
    if (sign === '\\') continue;
    if (sign === '@') {
      [open, above, line] = [undefined, '', Number(/\+(\d+)/.exec(content)?.[1]) || 1];
      continue;
    }
    if (sign === ' ') {
      above = open ? content : above + content;
      open = undefined;
    } else {
      if (!open) {
        open = {line, added: '', removed: '', above};
        hunks.push(open);
      }
      open[sign === '+' ? 'added' : 'removed'] += content;
    }
    if (sign !== '-') line++;
  }
  return hunks;
}

/** One file's part of `git diff-tree -p --no-prefix --full-index`. */
export function parsePatch(text: string, isCut: boolean): FilePatch {
  const body = text.indexOf('\n@@ ') + 1 || text.length;
  const header = text.slice(0, body).split('\n');
  const field = (name: string): string | undefined => header.find(line => line.startsWith(name))?.slice(name.length);
  // Unless the file was renamed, the first line holds the same name twice.
  const names = field('diff --git ') ?? '';
  const path = unquote(field('rename to ') ?? names.slice(0, (names.length - 1) / 2));
  const [before, after, mode] = (field('index ') ?? '').split(/\.\.| /).map(id => (/^0*$/.test(id) ? undefined : id));
  const newMode = field('new file mode ');
  return {
    path,
    from: unquote(field('rename from ') ?? '') || path,
    before,
    after,
    isNew: newMode !== undefined,
    mode: newMode ?? field('new mode ') ?? field('deleted file mode ') ?? mode,
    hunks: isCut ? [] : parseHunks(text, body),
    isCut,
  };
}
