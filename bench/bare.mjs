// The least that does a task's work: a worktree, two Codex SDK turns, the check and a commit. No sandbox for the check.
import {execFile} from 'node:child_process';
import {randomUUID} from 'node:crypto';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {promisify} from 'node:util';
import {Codex} from '@openai/codex-sdk';

const [count, atOnce] = process.argv.slice(2).map(Number);
const run = (cwd, file, ...args) => promisify(execFile)(file, args, {cwd});
const schema = (file, title) => ({
  ...JSON.parse(readFileSync(new URL(`../schemas/roles/${file}.json`, import.meta.url))),
  $schema: undefined,
  title,
});
const turn = (workingDirectory, sandboxMode, prompt, outputSchema) =>
  new Codex().startThread({workingDirectory, sandboxMode, approvalPolicy: 'never'}).run(prompt, {outputSchema});

// Git cannot add two worktrees at once.
let adding = Promise.resolve();

async function task() {
  const name = randomUUID();
  const dir = join('..', name);
  adding = adding.then(() => run('.', 'git', 'worktree', 'add', '-q', '-b', name, dir));
  await adding;
  await turn(join(process.cwd(), dir), 'workspace-write', 'Set the part to 100', schema('writer', 'implementer'));
  await run(dir, 'node', 'test.js');
  const {stdout} = await run(dir, 'git', 'diff');
  await turn(join(process.cwd(), dir), 'read-only', `Review this change.\n${stdout}`, schema('verifier', 'reviewer'));
  await run(dir, 'git', 'commit', '-qam', 'Set the part to 100');
}

let left = count;
await Promise.all(
  Array.from({length: atOnce}, async () => {
    while (left-- > 0) await task();
  }),
);
