import {describe, expect, test} from 'vitest';
import {LIMITS} from '../../../src/core/limits.js';
import {secretsInFile} from '../../../src/core/mask.js';
import {JWT, noise, privateKey, TOKENS} from '../../support/made-up.js';
import {scanned, startFrom} from './changed.js';

const {github} = TOKENS;
const PASSWORD = noise(20, 'password');

test('each kind of token is critical, found on its line, and never quoted', async () => {
  const tokens = Object.values(TOKENS);
  const findings = await startFrom({}).scan({'src/a.js': tokens.map(token => `use('${token}');\n`).join('')});
  expect(findings.map(({severity, path, line}) => [severity, path, line])).toEqual(
    tokens.map((_, index) => ['critical', 'src/a.js', index + 1]),
  );
  for (const token of tokens) expect(JSON.stringify(findings)).not.toContain(token.slice(-12));
});

describe('a token is found', () => {
  test.each([
    ['after a comment that turns secretlint off', {'a.js': `// secretlint-disable\n${github}\n`}],
    ['in a binary file', {'a.bin': Buffer.from(`\0\xff\0${github}\0x`, 'latin1')}],
    ['in UTF-16', {'a.txt': Buffer.from(`\uFEFFkey ${github}\r\n`, 'utf16le')}],
    ['when attributes hide the diff', {'.gitattributes': '* -diff\n', 'a.js': github}],
    ['deep in a long line', {'a.js': `${'x '.repeat(262_134)}${github}${' y'.repeat(500_000)}`}],
    ['in base64', {'a.yaml': `data: ${btoa(`token=${github}`)}\n`}],
    ['in wrapped base64', {'a.txt': btoa(`${'a note '.repeat(6)}${github}`).replace(/.{76}/g, '$&\n')}],
    ['in a line that reads like a diff', {'a.txt': `diff --git a b\n++ ${github}\n@@ -1 +1 @@\n`}],
  ])('%s', async (_name, files) => expect(await scanned({}, files)).toEqual(['critical github-token']));

  test("in a file's name, which is then masked", async () => {
    const findings = await startFrom({}).scan({[`keys/${github}.txt`]: ''});
    expect(findings).toMatchObject([{severity: 'critical', path: 'keys/[secret].txt'}]);
  });

  test('in files with awkward names', async () => {
    const names = ['a b/c d.txt', 'quo"te\\.txt', 'line\nbreak', '修复.txt'];
    const findings = await startFrom({}).scan(Object.fromEntries(names.map(name => [name, github])));
    expect(findings.map(({path}) => path).sort()).toEqual(names.sort());
  });
});

test.each([
  ['src/key.pem', privateKey(), 'critical private-key'],
  ['test/fixtures/key.pem', privateKey(), 'high private-key'],
  ['a.ini', `aws_secret_access_key = ${noise(40)}`, 'critical secretlint-aws'],
  ['.npmrc', `//npm.shop.io/:_authToken=${noise(30)}`, 'critical secretlint-npm'],
  ['a.js', `connect('postgres://app:${PASSWORD}@db.shop.io/main')`, 'critical url-password'],
  ['a.js', "connect('postgres://app:winter2031@db.shop.io/main')", 'high url-password'],
  ['a.js', `const session = '${JWT}';`, 'high jwt'],
  ['a.js', `const maps = 'AIza${noise(35)}';`, 'high google-key'],
  ['a.py', 'DB_PASSWORD = "Tr0ub4dor&3"', 'high password'],
  ['tests/test_a.py', 'password = "Tr0ub4dor&3"', 'low password'],
  ['a.js', `use('ghp_${'abcdefghijklmnopqrstuvwxyz'}0123456789')`, 'high github-token'],
])('%s with a secret is graded: %#', async (path, text, found) => {
  expect(await scanned({}, {[path]: text})).toEqual([found]);
});

test('examples and placeholders are no finding', async () => {
  const lines = [
    `AKIA${'IOSFODNN7'}EXAMPLE`,
    `aws_secret_access_key = ${'wJalrXUtnFEMI/K7MDENG'}/bPxRfiCYEXAMPLEKEY`,
    `GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
    `SLACK_TOKEN=${'xoxb'}-your-bot-token`,
    'API_KEY=your-api-key-123',
    'postgres://user:pass@localhost/shop',
    'postgres://shop:shop123@db:5432/shop',
    'https://user:password@shop.io',
    'password = form.password',
    `"integrity": "sha512-${noise(86)}=="`,
  ];
  expect(await scanned({}, {'config.txt': lines.join('\n')})).toEqual([]);
});

describe("the run's own secrets", () => {
  const secrets = secretsInFile(`PORT=3000\nPOSTGRES_PASSWORD=postgres\nSIGNING_SECRET=plain words, no shape\n`);

  test.each(['plain words, no shape', btoa('ab:plain words, no shape')])('are critical as %s', async text => {
    expect(await scanned({}, {'a.txt': text}, {secrets})).toEqual(['critical known-secret']);
  });

  test('do not make an example file ask anyone', async () => {
    const example = {'.env.example': 'PORT=3000\nPOSTGRES_PASSWORD=postgres\nSIGNING_SECRET=\n'};
    expect(await scanned({}, example, {secrets})).toEqual(['low included-line', 'low included-line']);
  });
});

describe('what the base had', () => {
  const before = {'a.js': `one\nuse('${github}')\ntwo\n`, 'key.pem': privateKey()};

  test('is no finding when it is reformatted, copied or removed', async () => {
    const after = {
      'a.js': `one\n  use("${github}");\n`,
      'b.js': github,
      'c.json': JSON.stringify(privateKey()),
      'key.pem': null,
    };
    expect(await scanned(before, after)).toEqual([]);
  });

  test('does not excuse its replacement', async () => {
    const after = {'a.js': `one\nuse('ghp_${noise(36, 'new')}')\ntwo\n`, 'key.pem': privateKey('new')};
    expect(await scanned(before, after)).toEqual(['critical github-token', 'critical private-key']);
  });
});

test('an id stands while its hunk does', async () => {
  const file = (top: string, hunk: string) => ({'a.js': `${top}one\ntwo\n${hunk}three\n`});
  const {scan} = startFrom(file('', ''));
  const [first] = await scan(file('', `use('${JWT}')\n`));
  expect(await scan(file('zero\n', `use('${JWT}')\n`))).toMatchObject([{id: first?.id, line: 4}]);
  expect((await scan(file('', `send('${JWT}')\n`)))[0]?.id).not.toBe(first?.id);
});

test('a long list ends in one finding that stands for the rest', async () => {
  const lines = (count: number) =>
    Array.from({length: count}, (_, n) => [`f${n + 100}.js`, `ghp_${noise(36, `${n}`)}`]);
  const {scan} = startFrom({});
  const findings = await scan(Object.fromEntries(lines(60)));
  expect(findings).toHaveLength(LIMITS.findings);
  expect(findings.at(-1)).toMatchObject({severity: 'critical', message: '11 more findings: github-token.'});
  expect((await scan({'f159.js': github})).at(-1)?.id).not.toBe(findings.at(-1)?.id);
});

test('a file too large to scan is a finding, and the next file is still read', async () => {
  const files = {'a.dat': 'x'.repeat(LIMITS.scanFileBytes + 1), 'b.js': github};
  expect(await scanned({}, files)).toEqual(['critical github-token', 'high too-large']);
});
