// Overlap at 100 active branches: a first analysis, and an update after one edit.
import {execFileSync, spawnSync} from 'node:child_process';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {createAnalyser} from '../src/overlap/analyser.ts';
import {pairsOf} from '../src/overlap/subject.ts';

const BRANCHES = 100;
const FILES = 2000;
const LINES = 200;
const BASES = 10;
const ROUNDS = 5;
const EDITS_PER_ROUND = 20;

let state = 1;
const random = () => {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
};
const below = limit => Math.floor(random() * limit);
const mean = timings => timings.reduce((sum, {ms}) => sum + ms, 0) / timings.length;
const pathOf = file => `src/area${file % 20}/part${file % 7}/file${file}.ts`;

/** A few files draw most edits: the busiest is in about a fifth of all changes. */
function edited(tree, files) {
  const next = new Map(tree);
  for (let count = files; count > 0; count--) {
    const file = Math.floor(FILES * random() ** 2.5);
    const lines = next.get(file);
    next.set(file, lines.toSpliced(below(LINES - 5), 5, ...Array.from({length: 5}, () => `edit(${below(1e9)});`)));
  }
  return next;
}

/** A trunk that has moved on, branches that left it to change one to eight files, and one more edit for each. */
function history() {
  const stream = [];
  const commit = (ref, parent, tree) => {
    stream.push(`commit refs/heads/${ref}`, 'committer B <b@example.com> 1700000000 +0000', 'data 0');
    if (parent) stream.push(`from refs/heads/${parent.ref}`);
    for (const [file, lines] of tree) {
      const body = lines.join('\n');
      if (parent?.tree.get(file) !== lines) stream.push(`M 100644 inline ${pathOf(file)}`, `data ${body.length}`, body);
    }
    return {ref, tree};
  };
  const source = file => Array.from({length: LINES}, (_, line) => `export const v${file}_${line} = 0;`);
  const trunk = [commit('trunk0', undefined, new Map(Array.from({length: FILES}, (_, file) => [file, source(file)])))];
  const after = (ref, parent, files = 1 + below(8)) => commit(ref, parent, edited(parent.tree, files));
  while (trunk.length < BASES) trunk.push(after(`trunk${trunk.length}`, trunk.at(-1)));
  for (let index = 0; index < BRANCHES; index++) after(`edit${index}`, after(`run${index}`, trunk[below(BASES)]), 1);
  return `${stream.join('\n')}\n`;
}

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return {result, ms: performance.now() - start};
}

async function measure(repo) {
  const env = {PATH: process.env.PATH, HOME: repo, GIT_CONFIG_NOSYSTEM: '1'};
  const git = (args, input) => execFileSync('git', args, {cwd: repo, env, input, encoding: 'utf8'}).trim();
  git(['init', '-q', '-b', 'main']);
  git(['fast-import', '--quiet'], history());
  const refs = git(['for-each-ref', '--format=%(refname:short) %(objectname) %(tree) %(parent)']).split('\n');
  const at = Object.fromEntries(
    refs.map(line => line.split(' ')).map(([ref, commit, tree, parent]) => [ref, {commit, tree, parent}]),
  );
  const baseBranch = {name: 'main', tip: at[`trunk${BASES - 1}`].commit};
  const subjects = Array.from({length: BRANCHES}, (_, index) => {
    const {parent, tree} = at[`run${index}`];
    return {id: `run${index}`, createdAt: index, commit: parent, tree, baseBranch};
  });

  const firsts = [];
  const updates = [];
  for (let round = 0; round < ROUNDS; round++) {
    const analyser = createAnalyser({repo, env});
    firsts.push(await timed(() => analyser.analyse(subjects)));
    let now = subjects;
    for (let edit = 0; edit < EDITS_PER_ROUND; edit++) {
      const index = round * EDITS_PER_ROUND + edit;
      now = now.with(index, {...now[index], tree: at[`edit${index}`].tree});
      updates.push(await timed(() => analyser.analyse(now)));
    }
  }

  const conflicts = ([a, b]) =>
    spawnSync('git', ['merge-tree', '--write-tree', a.id, b.id], {cwd: repo, env}).status === 1;
  const naive = await timed(() => [...pairsOf(subjects)].filter(conflicts).map(([a, b]) => `${a.id} ${b.id}`));
  const predicted = firsts[0].result.pairs.filter(({result}) => result === 'conflict').map(({a, b}) => `${a} ${b}`);
  if (predicted.join() !== naive.result.join()) throw new Error('The analysis and the trial merges disagree.');
  return {naive: naive.ms, first: mean(firsts), update: mean(updates)};
}

export async function run() {
  state = 1;
  const repo = mkdtempSync(join(tmpdir(), 'harness-bench-'));
  const {naive, first, update} = await measure(repo).finally(() => rmSync(repo, {recursive: true, force: true}));
  const row = (name, value, baselineName, baseline) => ({name, value, baseline, unit: 'ms', baselineName, target: 0.1});
  return [
    row(`overlap: first analysis of ${BRANCHES} branches`, first, 'git merge-tree, one process a pair', naive),
    row('overlap: update after one edit', update, 'first analysis', first),
  ];
}
