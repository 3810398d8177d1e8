import {createAnalyser, type Subject} from '../../src/overlap/analyser.js';
import {type Files, makeWorld} from '../support/world.js';

/** Twenty lines that no other name shares, with some replaced. */
export const text = (name: string, edits: Record<number, string> = {}) =>
  Array.from({length: 20}, (_, index) => `${edits[index + 1] ?? `${name} line ${index + 1}`}\n`).join('');

/** A repository in which each new subject is a day younger than the last. */
export function makeShop(files: Files = {'a.txt': text('a'), 'b.txt': text('b')}) {
  const world = makeWorld();
  const repo = world.makeRepo(files);
  const place = {repo: repo.dir, env: world.env};
  let day = 0;

  function branch(id: string, change: Files | (() => unknown), from = 'main'): Subject {
    repo.git('checkout', '-q', '-B', id, from);
    if (typeof change === 'function') change();
    const commit = repo.commit(typeof change === 'function' ? {} : change, id);
    repo.git('checkout', '-q', 'main');
    return {id, createdAt: Date.UTC(2025, 0, ++day), commit};
  }

  /** The same change, not committed. */
  function draft(id: string, change: Files, from = 'main'): Subject {
    const {createdAt, commit} = branch(id, change, from);
    const [parent, tree] = repo.git('rev-parse', `${commit}^`, `${commit}^{tree}`).split('\n');
    return {id, createdAt, commit: parent as string, tree};
  }

  const onMain = (...subjects: Subject[]) =>
    subjects.map(subject => ({...subject, baseBranch: {name: 'main', tip: repo.git('rev-parse', 'main')}}));

  const analyse = (...subjects: Subject[]) => createAnalyser(place).analyse(subjects);
  return {world, repo, place, branch, draft, onMain, analyse};
}
