import {posix} from 'node:path';
import type {Finding, Project} from '../../../core/generated/types.js';
import type {Matcher} from '../classes.js';
import {wordLines} from '../documents.js';
import type {Edit, Entry} from '../edits.js';
import {finding} from '../finding.js';
import {languageOf} from './languages.js';
import {EVERY_TARGET, isScriptFile, scriptsOf} from './scripts.js';

type Command = {readonly run: string; readonly cwd: string};

/** What the gates' commands lead to on the base. */
type Reach = {readonly names: Set<string>; readonly prefixes: string[]; readonly programs: Set<string>};

export function commandsOf({setup, checks = {}, security = {}}: Project): Command[] {
  const specs = [setup ?? '', ...Object.values(checks), ...Object.values(security)];
  return specs.map(spec => (typeof spec === 'string' ? {run: spec, cwd: '.'} : {run: spec.run, cwd: spec.cwd ?? '.'}));
}

const WRAPPER =
  /^(?:\w+=.*|-.*|env|exec|time|npx|cross-env|c8|nyc|uv|poetry|pnpm|yarn|bundle|go|deno|run|if|then|do|!)$/;
const INTERPRETER = /(?:^|\/)(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|python[\d.]*|ruby|perl|php|\$\(\w+\))$/;
const LOADS = /^(?:-c|-p|--(?:config|config-file|rcfile|project|require|import|loader))$/;

/** The files that a command runs or takes settings from. What it merely checks, such as `eslint src/a.js`, is left out. */
function programsOf(command: string): string[] {
  let cwd = '.';
  return command.split(/[;&|\n]+/).flatMap(part => {
    const words = (part.replace(/^\s*[@(-]+/, '').match(/[^\s"']+/g) ?? []).flatMap(word =>
      word.startsWith('--') ? word.split('=') : word,
    );
    if (words[0] === 'cd') cwd = posix.join(cwd, words[1] ?? '');
    const loaded = words.filter((_, index) => LOADS.test(words[index - 1] ?? ''));
    const program = words.find(word => !WRAPPER.test(word) && !INTERPRETER.test(word) && !loaded.includes(word));
    const asModule = words[words.indexOf(program ?? '') - 1] === '-m' && `${program?.replaceAll('.', '/')}.py`;
    return [...loaded, asModule || (program ?? '')].map(file => posix.join(cwd, file.replace(/\)$/, '')));
  });
}

/** Follows the commands through the scripts and targets that they name. `test` counts even when no check runs it. */
export function reachOf(commands: readonly Command[], files: readonly {path: string; text: string}[]): Reach {
  const reach: Reach = {names: new Set(['test', EVERY_TARGET]), prefixes: [], programs: new Set()};
  function follow({run, cwd}: Command): void {
    for (const program of programsOf(run)) reach.programs.add(posix.join(cwd, program));
    for (const word of run.match(/[\w:.*/-]+/g) ?? []) {
      // `run-s test:*` and `concurrently npm:lint`.
      if (/^[\w:-]+:\*+$/.test(word)) reach.prefixes.push(word.replace(/^npm:|\*+$/g, ''));
      reach.names.add(word.replace(/^npm:/, ''));
    }
  }
  commands.forEach(follow);
  const scripts = new Set(
    files.flatMap(({path, text}) =>
      [...scriptsOf(path, text)].map(([name, run]) => ({name, run, cwd: posix.dirname(path)})),
    ),
  );
  for (let size = -1; size !== scripts.size; ) {
    size = scripts.size;
    for (const script of scripts) if (isReached(reach, script.name) && scripts.delete(script)) follow(script);
  }
  return reach;
}

// What runs on install is the dependency scan's to report.
const isReached = ({names, prefixes}: Reach, name: string): boolean =>
  !/^(?:pre|post)install$/.test(name) &&
  (names.has(name) || names.has(name.replace(/^(?:pre|post)/, '')) || prefixes.some(start => name.startsWith(start)));

const details = (path: string, message: string) =>
  ({kind: 'weakening', rule: 'check-script', severity: 'high', path, message}) as const;

const spaced = (script: string | undefined) => script?.trim().replace(/[ \t]+/g, ' ');

function editedScripts(reach: Reach, {path, from, before, after}: Edit): Finding[] {
  if (before === undefined) return [];
  const [old, now] = [scriptsOf(from, before), scriptsOf(path, after)];
  const lineOf = wordLines(after);
  return [...new Set([...old.keys(), ...now.keys()])].flatMap(name => {
    const [was, is] = [old.get(name), now.get(name)];
    if (!isReached(reach, name) || spaced(was) === spaced(is)) return [];
    // A first script replaces no proof, but a new hook runs around an old one.
    const isFirst = was === undefined || was.includes('no test specified');
    if (isFirst && name !== EVERY_TARGET && !(/^(?:pre|post)/.test(name) && old.has(name.replace(/^(?:pre|post)/, ''))))
      return [];
    const message =
      is === undefined ? `Removes ${name}, which the checks use.` : `Changes ${name}, which the checks use, to: ${is}`;
    return [finding({...details(path, message), line: lineOf(name)}, [name, was, is])];
  });
}

/** Edits to the scripts, targets and programs that the project's set-up, checks and security commands run. */
export function scriptFindings(reach: Reach, entries: readonly Entry[], edits: readonly Edit[], holdsTests: Matcher) {
  // A program that is itself a file of tests is judged by its tests.
  const judged = new Set(
    edits
      .filter(({from, before = ''}) => holdsTests(from) && before.search(languageOf(from)?.assertion ?? /$^/) >= 0)
      .map(({from}) => from),
  );
  const programs = entries.filter(
    ({path, from}) => (reach.programs.has(from) || reach.programs.has(path)) && !judged.has(from),
  );
  return [
    ...edits.filter(({from}) => isScriptFile(from)).flatMap(edit => editedScripts(reach, edit)),
    ...programs.map(({path, before, after}) =>
      finding(details(path, 'Changes a file that the checks run.'), [before, after]),
    ),
  ];
}
