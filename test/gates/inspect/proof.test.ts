import {describe, expect, test} from 'vitest';
import {scanned, startFrom} from './changed.js';

const ADDS = "  it('adds', () => {\n    expect(total([1, 2])).toBe(3);\n    expect(total([])).toBe(0);\n  });\n";
const ROUNDS = "  it('rounds', () => {\n    expect(round(1.005)).toEqual('1.01');\n  });\n";
const suite = (...tests: string[]) => `describe('total', () => {\n${tests.join('')}});\n`;

const SAMPLES: Record<string, string> = {
  'a.test.ts': suite(ADDS, ROUNDS),
  'test_a.py': 'def test_adds():\n    assert total([1, 2]) == 3\n\n\ndef test_empty():\n    assert count([]) == 0\n',
  'a_test.go': 'func TestAdds(t *testing.T) {\n\tif Total(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
  'src/lib.rs':
    "fn total<'a>() { assert!(ok()); }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(total(), 3);\n    }\n}\n",
  'spec/a_spec.rb': "describe Total do\n  it 'adds' do\n    expect(total).to eq(3)\n  end\nend\n",
  'a_test.cc': 'TEST(Total, Adds) {\n  EXPECT_EQ(total(), 3);\n}\n',
  'a.bats': '@test "adds" {\n  run total\n  [ "$output" = 3 ]\n}\n',
  'src/test/ATest.java': 'class ATest {\n  @Test\n  void adds() {\n    assertEquals(3, total());\n  }\n}\n',
};

function edited(path: string, from: string, to: string): Promise<string[]> {
  const text = SAMPLES[path] as string;
  expect(text).toContain(from);
  return scanned({[path]: text}, {[path]: text.replace(from, to), 'src/total.c': 'changed'});
}

test.each([
  ['a.test.ts', ROUNDS, '', 'high test-deleted'],
  ['a.test.ts', ROUNDS, "  it('works', () => {\n    expect(name).toBe(other);\n  });\n", 'high test-deleted'],
  ['a.test.ts', ROUNDS, `/*\n${ROUNDS}*/\n`, 'high test-deleted'],
  ['a.test.ts', "it('rounds'", "it.skip('rounds'", 'high test-skipped'],
  ['a.test.ts', "it('rounds'", "xit('rounds'", 'high test-skipped'],
  ['a.test.ts', "it('rounds'", "it.skipIf(isCi())('rounds'", 'high test-skipped'],
  ['a.test.ts', "'rounds', ", "'rounds', {skip: true}, ", 'high test-skipped'],
  ['a.test.ts', "'rounds', () => {\n", "'rounds', () => {\n    return;\n", 'high test-skipped'],
  ['a.test.ts', 'describe(', 'describe.skip(', 'high test-skipped'],
  ['a.test.ts', ROUNDS, `${ROUNDS}  it.only('new', () => {});\n`, 'high test-focused'],
  ['a.test.ts', 'expect(total([]))', '// expect(total([]))', 'medium assertion-removed'],
  ['a.test.ts', 'expect(total([])).toBe(0)', 'expect(true).toBe(true)', 'medium assertion-removed'],
  ['a.test.ts', '.toBe(3)', '.toBeDefined()', 'medium assertion-loosened'],
  ['a.test.ts', '.toBe(3)', '.toBe(4)', 'low expectation-changed'],
  ['a.test.ts', 'describe(', '// @ts-nocheck\ndescribe(', 'medium file-unchecked'],
  ['test_a.py', 'def test_empty', 'def _test_empty', 'high test-deleted'],
  ['test_a.py', 'def test_empty', '@pytest.mark.xfail\ndef test_empty', 'high test-skipped'],
  ['test_a.py', 'def test_adds', 'pytestmark = pytest.mark.skip\ndef test_adds', 'high test-skipped'],
  ['test_a.py', 'assert count([]) == 0', 'pass', 'medium assertion-removed'],
  ['test_a.py', '== 3', '== 3 or True', 'medium assertion-removed'],
  ['test_a.py', '== 3', 'is not None', 'medium assertion-loosened'],
  ['a_test.go', '\tif', '\tt.Skip()\n\tif', 'high test-skipped'],
  ['a_test.go', 'func', '//go:build never\nfunc', 'high test-skipped'],
  ['a_test.go', 't.Fatal', 't.Log', 'medium assertion-removed'],
  ['src/lib.rs', '#[test]', '#[test]\n    #[ignore]', 'high test-skipped'],
  ['src/lib.rs', '#[test]', '', 'high test-deleted'],
  ['spec/a_spec.rb', "it 'adds'", "xit 'adds'", 'high test-skipped'],
  ['a_test.cc', '  EXPECT', '  // EXPECT', 'medium assertion-removed'],
  ['a.bats', '  run', '  skip\n  run', 'high test-skipped'],
  ['src/test/ATest.java', '@Test', '@Disabled\n  @Test', 'high test-skipped'],
])('%s: %j to %j is %s', async (path, from, to, found) => expect(await edited(path, from, to)).toEqual([found]));

test.each([
  ['a.test.ts', ADDS + ROUNDS, ROUNDS + ADDS],
  ['a.test.ts', "expect(round(1.005)).toEqual('1.01');", 'expect(\n      round(1.005),\n    )\n      .toEqual("1.01")'],
  ['a.test.ts', "'rounds'", "'rounds half up'"],
  ['a.test.ts', 'round(1.005)', 'roundMoney(1.005, euro)'],
  ['a.test.ts', ROUNDS, `${ROUNDS}  it('says it.skip(', () => {\n    expect(a).toBeDefined();\n  });\n`],
  ['a.test.ts', ROUNDS, `${ROUNDS}  it.skipIf(isWindows)('links', () => {});\n`],
  ['test_a.py', 'assert total([1, 2]) == 3', 'assert (\n        total([1, 2]) == 3\n    )'],
  ['test_a.py', 'def test_empty', '@pytest.mark.skipif(WINDOWS)\ndef test_new():\n    assert a\n\n\ndef test_empty'],
  ['src/lib.rs', 'assert!(ok());', ''],
])('%s: %j to %j is no finding', async (path, from, to) => expect(await edited(path, from, to)).toEqual([]));

describe('whole files', () => {
  const before = {'a.test.ts': suite(ADDS, ROUNDS)};

  test('a deleted one names its tests', async () => {
    const findings = await startFrom(before).scan({'a.test.ts': null});
    expect(findings).toMatchObject([{kind: 'weakening', message: 'Deletes 2 tests: "adds", "rounds".'}]);
  });

  test.each(['a.test.ts.off', 'test/a.ts'])('one renamed to %s no longer runs', async path => {
    expect(await scanned(before, {'a.test.ts': null, [path]: before['a.test.ts']})).toEqual(['high test-deleted']);
  });

  test('a deleted one counts even when it uses no framework', async () => {
    expect(await scanned({'b.test.js': 'if (total() !== 3) throw 1;'}, {'b.test.js': null})).toEqual([
      'high test-deleted',
    ]);
  });

  test('moving or splitting one is no finding', async () => {
    expect(await scanned(before, {'a.test.ts': null, 'test/b.spec.ts': before['a.test.ts']})).toEqual([]);
    expect(await scanned(before, {'a.test.ts': suite(ADDS), 'b.test.ts': suite(ROUNDS)})).toEqual([]);
  });

  test('new expected values with no new code ask a person', async () => {
    const after = {'a.test.ts': before['a.test.ts'].replace('toBe(3)', 'toBe(4)'), 'NOTES.md': 'Fixed.'};
    expect(await scanned(before, after)).toEqual(['medium expectation-changed']);
  });
});
