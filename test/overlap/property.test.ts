import {execFileSync, spawnSync} from 'node:child_process';
import {rmSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {createAnalyser} from '../../src/overlap/analyser.js';
import {pairsOf} from '../../src/overlap/subject.js';
import {makeWorld} from '../support/world.js';
import {generateHistory} from './histories.js';

const CASES = Number(process.env.OVERLAP_CASES ?? 20);
const PER_REPOSITORY = 20;

/** Where `git merge` itself aborts, the pair must not be called clean. */
const rightFor = (real: string) => (real === 'crash' ? ['conflict', 'unchecked'] : [real]);

test.for(Array.from({length: Math.ceil(CASES / PER_REPOSITORY)}, (_, index) => index * PER_REPOSITORY))(
  'every prediction is what git merge does, in the histories from seed %i',
  async first => {
    const world = makeWorld();
    const repo = world.makeRepo();
    const histories = Array.from({length: PER_REPOSITORY}, (_, index) => generateHistory(first + index));
    const options = {cwd: repo.dir, env: world.env, encoding: 'utf8'} as const;
    execFileSync('git', ['fast-import', '--quiet', '--force'], {
      ...options,
      input: histories.map(each => each.stream).join(''),
    });
    const refs = repo.git('for-each-ref', '--format=%(refname:short) %(objectname) %(tree) %(parent)').split('\n');
    const objects = new Map(refs.map(line => line.split(' ')).map(([ref, ...ids]) => [ref, ids]));
    const paths = (...args: string[]) =>
      repo
        .git(...args, '-z')
        .split('\0')
        .filter(Boolean);

    function realMerge(ours: string, theirs: string) {
      // Some versions of git abort on a rare mix of renames, and leave their lock behind.
      rmSync(join(repo.dir, '.git/index.lock'), {force: true});
      repo.git('checkout', '-qf', '--detach', ours);
      repo.git('clean', '-qffd');
      const {status, signal} = spawnSync('git', ['merge', '--no-commit', '--no-ff', theirs], options);
      if (status === 0 || signal) return {result: signal ? 'crash' : 'clean', files: []};
      const unmerged = paths('ls-files', '-u').map(line => line.replace(/^.*\t|~(HEAD|case.*)$/g, ''));
      return {result: 'conflict', files: [...new Set(unmerged)].sort()};
    }

    function changedByBoth(a: string, b: string) {
      const [files = [], ...others] = repo
        .git('merge-base', '--all', a, b)
        .split('\n')
        .flatMap(base => [a, b].map(tip => paths('diff', '--name-only', '--no-renames', base, tip)));
      return files.filter(file => others.every(other => other.includes(file))).sort();
    }

    const analyser = createAnalyser({repo: repo.dir, env: world.env});
    const seen = new Set<string>();
    for (const {main, branches} of histories) {
      const subjects = branches.map(({ref, isDraft}, createdAt) => {
        const [commit = '', tree, parent = ''] = objects.get(ref) ?? [];
        return {id: ref, createdAt, ...(isDraft ? {commit: parent, tree} : {commit})};
      });
      // The answer is reached by way of an update, so what is carried over is put to the test too.
      const baseBranch = {name: main, tip: objects.get(main)?.[0] ?? ''};
      await analyser.analyse(subjects.map((each, index) => (index === 1 ? {...each, commit: baseBranch.tip} : each)));
      const {pairs, unchecked = []} = await analyser.analyse(subjects);
      const onBase = await analyser.analyse(subjects.map(subject => ({...subject, baseBranch})));

      for (const [{id: a}, {id: b}] of pairsOf(subjects)) {
        const real = realMerge(a, b);
        const pair = pairs.find(each => each.a === a && each.b === b);
        const isUnchecked = unchecked.some(({ids}) => ids[0] === a && ids[1] === b);
        const both = real.result === 'clean' ? changedByBoth(a, b) : [];
        const expected = both.length > 0 ? {result: 'same_files', files: both} : real;
        seen.add(expected.result);
        expect(rightFor(expected.result), `${a} with ${b}`).toContain(
          pair?.result ?? (isUnchecked ? 'unchecked' : 'clean'),
        );
        if (expected.files.length > 0) expect(pair?.files, `${a} with ${b}`).toEqual(expected.files);
      }
      const trunk = repo.git('rev-list', main).split('\n');
      for (const {id} of subjects) {
        const held = repo.git('rev-list', id);
        const behind = trunk.filter(commit => !held.includes(commit)).length;
        const found = onBase.bases.find(({run}) => run === id);
        const real = behind > 0 ? realMerge(id, main) : {result: 'clean', files: []};
        const isUnchecked = onBase.unchecked?.some(({ids}) => ids.join() === id);
        expect(rightFor(real.result), `${id} with its base`).toContain(
          found?.result ?? (isUnchecked ? 'unchecked' : 'clean'),
        );
        if (!isUnchecked) expect(found?.behind ?? 0, `${id} behind its base`).toBe(behind);
        if (real.files.length > 0) expect(found?.files, `${id} with its base`).toEqual(real.files);
      }
    }
    expect([...seen]).toEqual(expect.arrayContaining(['clean', 'conflict', 'same_files']));
  },
);
