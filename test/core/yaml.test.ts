import fc from 'fast-check';
import {expect, test} from 'vitest';
import {stringify} from 'yaml';
import {installed} from '../../src/core/install.js';
import {defaultPolicy, loadPolicy} from '../../src/core/policy.js';
import {readOverrides} from '../../src/core/policy-overrides.js';
import {loadProject} from '../../src/core/project.js';
import {makeWorld, writeFiles} from '../support/world.js';

function projectReader() {
  const {root} = makeWorld();
  return content => {
    writeFiles(root, {'.agent/project.yaml': content});
    return loadProject(root);
  };
}

test('a project file reads the same with CRLF, a BOM, blank lines and comments', async () => {
  const read = projectReader();
  const command = fc
    .array(fc.stringMatching(/^[a-z][a-z :#'"$-]{0,12}[a-z]$/), {minLength: 1, maxLength: 3})
    .map(lines => lines.join('\n'));
  const projects = fc.record({
    setup: command,
    network: fc.constantFrom('off', 'host'),
    checks: fc.record({test: command, api: fc.record({run: command})}),
  });
  const property = fc.asyncProperty(projects, fc.boolean(), fc.boolean(), async (project, bom, crlf) => {
    const text = `\n# Mine\n---\n${stringify(project)}\n\n`;
    expect(await read((bom ? '\ufeff' : '') + (crlf ? text.replaceAll('\n', '\r\n') : text))).toEqual(project);
  });
  await fc.assert(property, {seed: 3, numRuns: 60});
});

test('letter case, quoted numbers and empty keys are put right, and names of the user are left alone', async () => {
  const text =
    'version: "1"\nmax_parallel: "2"\nNetwork: HOST\nsetup:\nCHECKS:\n  Unit: {Run: make, Timeout: 5m}\nenv: {Path_X: 1}\n';

  expect(await projectReader()(text)).toEqual({
    version: 1,
    max_parallel: 2,
    network: 'host',
    checks: {Unit: {run: 'make', timeout: '5m'}},
    env: {Path_X: 1},
  });
});

const bomb = Array.from({length: 9}, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 'x')}]`).join('\n');

test.each([
  ['setup: make\nchekcs: {}\n', /line 2: `chekcs` is not a known key/],
  ['checks:\n  test:\n    run: make\n    timeout: soon\n', /line 4: `checks.test.timeout` must be a duration/],
  ['network: everywhere\n', /line 1: `network` must be one of registries, host, off/],
  ['setup: a\nsetup: b\n', /line 2: Map keys must be unique/],
  ['checks: {a: b}\nChecks: {c: d}\n', /`Checks` is not a known key/],
  ['checks:\n\ttest: make\n', /line 2: Tabs/],
  ['```yaml\nsetup: make\n```\n', /line 1: .*Markdown fence/],
  ['setup: make\nnetwork:\u00a0off\nchecks: {}\n', /line 2: .*no-break space/],
  ['- setup\n', /the top level must be a map/],
  ['checks: {test: {run: make, timeout: 30}}\n', /must be a duration/],
  [`env: ${'['.repeat(30)}${']'.repeat(30)}`, /nested more than 20/],
  [`env: ${'['.repeat(50_000)}`, /line 1/],
  [bomb, /aliases/],
  ['env: &me {a: *me}\n', /aliases/],
  [`# ${'x'.repeat(300_000)}`, /over the limit of 256 KB/],
  [Buffer.from('\ufeffsetup: make\n', 'utf16le'), /not UTF-8/],
])('bad project file %# is refused with its cause', async (text, message) => {
  await expect(projectReader()(text)).rejects.toMatchObject({badInput: true, message: expect.stringMatching(message)});
});

test("the home's policies override the defaults key by key", async () => {
  const {home} = makeWorld();
  writeFiles(home.policies, {'Routing.yml': 'modes:\n  FAST:\n    repairs: 2\nloops:\n'});

  const {routing, recovery} = await loadPolicy(home);

  expect(routing.modes.fast).toEqual({...defaultPolicy.routing.modes.fast, repairs: 2});
  expect([routing.loops, recovery]).toEqual([defaultPolicy.routing.loops, defaultPolicy.recovery]);
  writeFiles(home.policies, {'routnig.yaml': ''});
  await expect(loadPolicy(home)).rejects.toThrow(/routnig.yaml is not a policy/);
});

test('the shipped policies fit their schemas', async () => {
  const files = Object.keys(defaultPolicy).map(name => `${name}.yaml`);

  expect(await readOverrides(installed('policies'), files)).toEqual(defaultPolicy);
});
