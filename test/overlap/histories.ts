// Seeded histories in which a few branches fight over a few paths, as input for `git fast-import`.

type File = {readonly mode: string; readonly body: string};
type Tree = Map<string, File>;
type Commit = {readonly mark: number; readonly tree: Tree; readonly parent?: Commit};

export type History = {
  readonly stream: string;
  /** Refs. A draft's commit only carries a tree: the subject is that tree on the commit's parent. */
  readonly main: string;
  readonly branches: readonly {readonly ref: string; readonly isDraft: boolean}[];
};

const FOLDERS = ['', 'src/', 'src/deep/', 'lib/', 'docs/', 'é x/'];
const NAMES = ['a', 'b', 'c', 'd', 'package-lock.json', 'src', 'lib', 'deep'];

export function generateHistory(seed: number): History {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  const below = (limit: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 4) % limit;
  };
  const pick = <T>(items: readonly T[]) => items[below(items.length)] as T;
  const newPath = () => pick(FOLDERS) + pick(NAMES);
  const newText = (): File => {
    const name = below(1e6);
    return {mode: '100644', body: Array.from({length: 12}, (_, line) => `${name} line ${line}\n`).join('')};
  };

  function put(tree: Tree, path: string, file: File) {
    for (const old of tree.keys()) if (old.startsWith(`${path}/`) || path.startsWith(`${old}/`)) tree.delete(old);
    tree.set(path, file);
  }

  function editLine(tree: Tree, path: string, file: File) {
    if (file.mode.startsWith('100'))
      tree.set(path, {
        ...file,
        body: file.body
          .split('\n')
          .with(below(file.body.split('\n').length), `edit ${below(3)}`)
          .join('\n'),
      });
  }

  function moveFolder(tree: Tree, targets: readonly string[]) {
    const from = pick(FOLDERS.slice(1));
    const moved = [...tree].filter(([path]) => path.startsWith(from));
    for (const [path] of moved) tree.delete(path);
    for (const [path, file] of moved) put(tree, pick(targets) + path.slice(from.length), file);
  }

  const changes: ((tree: Tree, path: string, file: File) => unknown)[] = [
    ...Array.from({length: 7}, () => editLine),
    ...Array.from({length: 3}, () => (tree: Tree) => put(tree, newPath(), newText())),
    (tree, path) => tree.delete(path),
    (tree, path, file) => tree.delete(path) && put(tree, newPath(), file),
    tree => moveFolder(tree, [pick([...FOLDERS, 'moved/'])]),
    tree => moveFolder(tree, ['left/', 'right/']),
    (tree, path, file) => file.mode === '100644' && tree.set(path, {...file, mode: '100755'}),
    (tree, path) => tree.set(path, {mode: '100644', body: `\0binary ${below(3)}`}),
    (tree, path) => put(tree, pick([path, newPath()]), {mode: '120000', body: `target${below(3)}`}),
    (tree, path) => put(tree, pick([path, 'vendor']), {mode: '160000', body: String(1 + below(3)).repeat(40)}),
  ];

  function changed(from: Tree): Tree {
    const tree = new Map(from);
    for (let count = 1 + below(2); count > 0; count--) {
      const [path, file] = tree.size > 0 ? pick([...tree]) : [newPath(), newText()];
      pick(changes)(tree, path, file);
    }
    return tree;
  }

  const lines: string[] = [];
  let marks = seed * 100;
  function commit(tree: Tree, parent?: Commit, merged?: Commit): Commit {
    const mark = ++marks;
    // Dates are out of order, as on machines whose clocks disagree.
    lines.push(
      `reset refs/work`,
      `commit refs/work`,
      `mark :${mark}`,
      `committer T <t@example.com> ${1e9 + below(1e5)} +0000`,
    );
    lines.push(`data ${String(mark).length}`, String(mark));
    if (parent) lines.push(`from :${parent.mark}`);
    if (merged) lines.push(`merge :${merged.mark}`);
    lines.push('deleteall');
    for (const [path, {mode, body}] of tree) {
      if (mode === '160000') lines.push(`M ${mode} ${body} ${path}`);
      else lines.push(`M ${mode} inline ${path}`, `data ${Buffer.byteLength(body)}`, body);
    }
    return {mark, tree, parent};
  }

  /** Takes what `theirs` last changed, so a merge may also drop or invent changes, as people's merges do. */
  function merge(ours: Commit, theirs: Commit): Commit {
    const tree = new Map(ours.tree);
    for (const [path, file] of theirs.tree) if (theirs.parent?.tree.get(path) !== file) put(tree, path, file);
    return commit(tree, ours, theirs);
  }

  const start: Tree = new Map();
  for (let count = 0; count < 10; count++) put(start, newPath(), newText());
  const trunk = [commit(start)];
  const grow = (from: Commit) => commit(changed(from.tree), from);
  for (let count = below(3); count > 0; count--) trunk.push(grow(trunk.at(-1) as Commit));

  const tips: Commit[] = [];
  while (tips.length < 4) {
    const shape = below(20);
    const own = grow(shape < 3 && tips.length > 0 ? pick(tips) : pick(trunk));
    if (shape === 3) tips.push(commit(own.tree));
    else if (shape < 6) tips.push(grow(merge(own, pick([...trunk, ...tips]))));
    else if (shape > 7) tips.push(below(3) ? own : grow(own));
    else {
      const other = grow(pick(trunk));
      tips.push(grow(merge(own, other)), grow(merge(other, own)));
    }
  }

  const name = (ref: string, {mark}: Commit) => {
    lines.push(`reset refs/heads/${ref}`, `from :${mark}`);
    return ref;
  };
  const branches = tips.map((tip, index) => {
    const isDraft = below(3) === 0;
    return {ref: name(`case${seed}/b${index}`, isDraft ? grow(tip) : tip), isDraft};
  });
  const main = name(`case${seed}/main`, trunk.at(-1) as Commit);
  return {stream: `${lines.join('\n')}\n`, main, branches};
}
