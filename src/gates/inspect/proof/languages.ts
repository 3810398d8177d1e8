/** How a language spells its tests. Patterns other than `lexer` run on code with strings and comments blanked. */
export type Language = {
  readonly files: RegExp;
  /** Matches a string, or a comment as group 1. */
  readonly lexer: RegExp;
  /** Group 1 is the test's name. */
  readonly test: RegExp;
  /** The start of an assertion. */
  readonly assertion: RegExp;
  /** The start of what turns a test, or the others, off. */
  readonly marker: RegExp;
};

// A string that is never closed runs to the end of its line or file, so no search fails and starts again.
const quoted = (quote: string): string => String.raw`${quote}[^${quote}\\\n]*(?:\\[^][^${quote}\\\n]*)*${quote}?`;
const SLASHES = String.raw`\/\/(?!go:build| \+build)[^\n]*|\/\*[^]*?(?:\*\/|$)`;
const HASH = String.raw`#(?!\[)[^\n]*`;
const BACKTICKS = '`[^`\\\\]*(?:\\\\[^][^`\\\\]*)*`?';
const JS_REGEX = String.raw`(?<=[(,=:] ?)\/(?![/*])(?:[^/\\\n[]|\\.|\[[^\]\n]{0,80}\]){1,300}\/`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.)'`;

const lexer = (comments: string, ...strings: string[]): RegExp => new RegExp(`(${comments})|${strings.join('|')}`, 'g');
export const SLASH_LEXER = lexer(SLASHES, quoted('"'), quoted("'"), BACKTICKS, JS_REGEX);
export const HASH_LEXER = lexer(HASH, '"""[^]*?(?:"""|$)', "'''[^]*?(?:'''|$)", quoted('"'), quoted("'"));

const LANGUAGES: readonly Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/i,
    lexer: SLASH_LEXER,
    test: /(?<![\w.$])(?:[xf]?(?:it|test)|specify|(?:s?t|Deno)\.test)(?:\.(?!describe|step|use|extend|before|after)\w+(?:\((?:[^()]|\([^()]{0,400}\)){0,4000}\)(?=[(.]))?){0,3}\(\s*(["'`][^"'`]*["'`])/g,
    assertion:
      /(?<![\w.$])(?<!function )(?:(?:expect|assert)\w*(?:\.\w+){0,3}(?:<[^()\n]{1,200}>)?\(|s?t\.(?:assert\.\w+|is|not|true|false|truthy|falsy|ok|notOk|(?:not|deep|strict)?[eE]qual|same|like|match|regex|throws\w*|rejects|snapshot)\()|\.should\b|\.expect\(/g,
    marker:
      /(?<![\w.$])(?:(?:it|test|describe|suite|context|t|ctx|this)(?:\.\w+){0,2}\.(?:skip|only|todo|fixme|fails|failing|skipIf|runIf)\b|(?:x(?:it|test|describe|context)|f(?:it|describe))(?=\(\s*["'`])|process\.exit\(0?\))|(?<=["'`],\s{0,20}\{[^{}]{0,80})\b(?:skip|only|todo): /g,
  },
  {
    files: /\.py$/i,
    lexer: HASH_LEXER,
    test: /\bdef (test\w*)/g,
    assertion: /(?<!def )\b(?:assert\w*|pytest\.(?:raises|warns))\b/g,
    marker:
      /(?:@|\b)(?:pytest\.)?mark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip|exit)\b|@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\b|raise (?:unittest\.)?SkipTest|__test__ = False|\b(?:sys\.exit|os\._exit)\(0?\)/g,
  },
  {
    files: /\.go$/i,
    lexer: lexer(SLASHES, quoted('"'), CHARACTER, '`[^`]*`?'),
    test: /\bfunc (?:\([^()]{1,80}\) )?((?:Test|Fuzz|Example)\w*)\(/g,
    assertion: /\b(?:(?:t|tb)\.(?:Error|Fatal|Fail)\w*|(?:assert|require)\w*(?:\.\w+)?|Expect)\(/g,
    marker: /\b(?:t|tb|T\(\))\.Skip\w*|^\/\/(?:go:build| \+build) .*|\bos\.Exit\(0\)/gm,
  },
  {
    files: /\.rs$/i,
    lexer: lexer(SLASHES, 'r#+"[^]*?(?:"#+|$)', CHARACTER, String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?`),
    test: /#\[(?:\w+::)?(?:rs)?test\b[^{]{0,400}?\bfn (\w+)/g,
    assertion: /\b(?:prop_)?assert\w*!/g,
    marker: /#\[(?:ignore|should_panic|cfg_attr\([^\]]{0,200}\bignore|cfg\((?:any\(\)|false))/g,
  },
  {
    files: /\.(?:rb|exs)$/i,
    lexer: HASH_LEXER,
    test: /(?:^[ \t]*[xf]?(?:it|specify|scenario|test)[ (]+|\bdef (?=test_))(["'][^"'\n]*["']|test_\w+)/gm,
    assertion: /\b(?:expect(?=[( ])|is_expected|assert\w*|refute\w*)|\.(?:should|must_\w+|wont_\w+)\b/g,
    marker:
      /^[ \t]*(?:skip|pending|x(?:it|describe|context|specify)|f(?:it|describe|context)|@tag :skip)\b(?! =)|\b(?:skip|focus): true/gm,
  },
  {
    files: /\.(?:java|kt|cs|php|swift)$/i,
    lexer: lexer(SLASHES, '"""[^]*?(?:"""|$)', quoted('"'), quoted("'")),
    test: /(?:(?:@(?:Parameterized)?Test|\[(?:Test|TestMethod|Fact|Theory))\b[^{]{0,400}?\b(?:void|fun|func|function|Task) |\bfunc(?:tion)? (?=test))(\w+)/g,
    assertion: /\b(?:assert\w*|XCTAssert\w*|Assert\.\w+|expectException\w*)(?:<\w+>)?\(|\.Should\(\)/g,
    marker: /@(?:Disabled|Ignore)\w*|\[Ignore\b|\bSkip = |\bmarkTest(?:Skipped|Incomplete)|\bXCTSkip\w*/g,
  },
  {
    files: /\.(?:c|cc|cpp|cxx|dart|scala)$/i,
    lexer: lexer(SLASHES, quoted('"'), quoted("'")),
    test: /\b(?:TEST(?:_\w+)?|test(?:Widgets)?)\(\s*("[^"]*"|\w+, ?\w+)/g,
    assertion: /\b(?:(?:ASSERT|EXPECT|REQUIRE|CHECK|assert)\w*|expect)\(/g,
    marker: /\bGTEST_SKIP|\bDISABLED_|\bskip: /g,
  },
  {
    files: /\.(?:bats|sh|bash)$/i,
    lexer: lexer(String.raw`(?<!\S)#[^\n]*`, quoted('"'), quoted("'")),
    test: /^(?:@test |(?=test_))("[^"]*"|test_\w+)/gm,
    assertion: /(?<=^[ \t]{0,40})(?:assert\w*|refute\w*|\[\[? )/gm,
    marker: /(?<=^[ \t]{0,40})(?:skip\b|exit 0)/gm,
  },
];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(({files}) => files.test(path));

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** Two views with the offsets of the text: `code` has no comments, and `bones` no content in its strings either. */
export function lex(text: string, lexer: RegExp): {code: string; bones: string} {
  return {
    code: text.replace(lexer, (token, comment?: string) => (comment ? blank(token) : token)),
    bones: text.replace(lexer, (token, comment?: string) =>
      comment || token.length < 2 ? blank(token) : `"${'_'.repeat(token.length - 2)}"`,
    ),
  };
}

/** Code without what a formatter may change. */
export const unformatted = (code: string): string => code.replace(/[\s"'`,;()\\]+/g, '');
