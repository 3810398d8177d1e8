import {hashOf} from '../../core/hash.js';
import {withoutIncidentals} from '../fingerprint.js';

// Only lines known to report success or progress are left out. Any line that we do not know may be a new failure.
const GOOD_NEWS = [
  /^(✓|✔|√|▶|ok\b|PASS\b|--- PASS|=== (RUN|PAUSE|CONT)|\? |# Subtest)/,
  /(\.\.\. ok|PASSED( ?\[ ?\d+%\])?)$/,
  /^(Compiling|Checking|Finished|Downloading|Downloaded|Fresh|go: downloading) /,
  /^([#ℹ] (tests|suites|pass)|running|collected|Ran) \d+|^1\.\.\d+$/,
  /^(\S+\.py )?\.*( ?\[ ?\d+%\])?$|^(---|duration_ms <n>|type: '(test|suite)')$/,
];

// These move when a change adds passing tests or lines, while the failure stays what it was.
const POSITIONS: readonly [RegExp, string][] = [
  [/(?<=[\w>]):\d+(:\d+)?|(?<=\w)\(\d+,\d+\)|(?<=, line )\d+|^[>❯]? ?\d+ ?(?=\|)|(?<=^not ok )\d+/g, ''],
  [/,? ?\|? ?\b\d+ (passed|passing|total|tests?)\b| \(\d+\)$| ?\[ ?\d+%\]$/g, ''],
  [/[.=_⎯-]{2,}|(?<=[FE])\.|\.(?=[FE]+\b)/g, ''],
];

/** Equal for two outputs that report the same failures, in any order and beside any number of successes. */
export function signatureOf(code: number, output: string): string {
  const lines = withoutIncidentals(output)
    .split('\n')
    .map(line => line.trim())
    .filter(line => !GOOD_NEWS.some(pattern => pattern.test(line)))
    .map(line => POSITIONS.reduce((rest, [pattern, stand]) => rest.replace(pattern, stand), line));
  return hashOf(code, lines.sort());
}
