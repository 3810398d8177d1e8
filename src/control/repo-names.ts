/** The repositories that a path or the end of one names, as the board's filter reads it. It never looks at the disk. */
export const reposNamed = (roots: readonly string[], name: string): string[] =>
  roots.filter(root => root === name || root.toLowerCase().endsWith(`/${name.toLowerCase()}`));
