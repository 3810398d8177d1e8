import picomatch from 'picomatch';
import type {PathClass, RiskPolicy} from '../../core/generated/types.js';

export type Matcher = (path: string) => boolean;
export type Classes = Record<keyof RiskPolicy['classes'], Matcher>;

/** A glob with no inner slash matches at any depth. One that ends in a slash also covers all that is below it. */
function globMatcher(globs: readonly string[] = []): Matcher {
  const shapes = globs.flatMap(written => {
    const glob = written.replace(/\/+$/, '');
    const rooted = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
    return glob === written ? [rooted] : [rooted, `${rooted}/**`];
  });
  // `s`, because a file's name can hold a line break.
  const matchers = shapes.filter(Boolean).map(shape => picomatch(shape, {dot: true, nonegate: true, flags: 'is'}));
  return path => matchers.some(matches => matches(path));
}

/** A project's globs, read as in .gitignore: naming a folder is enough. */
export const projectMatcher = (globs: readonly string[] = []): Matcher =>
  globMatcher(globs.map(glob => `${glob.trim()}/`));

function classMatcher({names = [], paths, except}: PathClass): Matcher {
  const stems = new Set(names.map(name => name.toLowerCase()));
  const [isListed, isExcepted] = [globMatcher(paths), globMatcher(except)];
  function isNamed(path: string): boolean {
    const folders = path.toLowerCase().split('/');
    const stem = folders.pop()?.split('.', 1)[0] ?? '';
    // Web frameworks group routes in folders such as `(auth)`.
    return stems.has(stem) || folders.some(folder => stems.has(folder.replace(/^\((.*)\)$/, '$1')));
  }
  return path => (isNamed(path) || isListed(path)) && !isExcepted(path);
}

const compiled = new WeakMap<RiskPolicy, Classes>();

export function classesOf(policy: RiskPolicy): Classes {
  const classes =
    compiled.get(policy) ??
    (Object.fromEntries(Object.entries(policy.classes).map(([name, rules]) => [name, classMatcher(rules)])) as Classes);
  compiled.set(policy, classes);
  return classes;
}
