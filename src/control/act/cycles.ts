/** A node that can reach itself, if there is one. */
export function firstCycle(edges: ReadonlyMap<string, readonly string[]>): string | undefined {
  const marks = new Map<string, 'open' | 'done'>();
  function visit(node: string): string | undefined {
    if (marks.has(node)) return marks.get(node) === 'open' ? node : undefined;
    marks.set(node, 'open');
    const found = visitAll(edges.get(node) ?? []);
    marks.set(node, 'done');
    return found;
  }
  function visitAll(nodes: Iterable<string>): string | undefined {
    for (const node of nodes) {
      const found = visit(node);
      if (found) return found;
    }
    return undefined;
  }
  return visitAll(edges.keys());
}
