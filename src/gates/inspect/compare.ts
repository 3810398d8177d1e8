import {posix} from 'node:path';
import type {Finding} from '../../core/generated/types.js';
import type {Scope} from '../../core/scope.js';
import {classesOf} from './classes.js';
import {dependencyFindings, isSourceSetting} from './dependencies/findings.js';
import {type Entry, editsOf, readObjects, sidesOf} from './edits.js';
import {commandsOf, reachOf, scriptFindings} from './proof/check-scripts.js';
import {languageOf} from './proof/languages.js';
import {isScriptFile, SCRIPT_FILES} from './proof/scripts.js';
import {holdsSettings, settingFindings} from './proof/settings.js';
import {testFindings} from './proof/tests.js';

/**
 * Compares tests, manifests and settings as whole files. Lines of a diff cannot tell a deleted assertion from a
 * rewrapped one, nor a dependency from a script.
 */
export async function compareFiles(scope: Scope, base: string, entries: readonly Entry[]): Promise<Finding[]> {
  const is = classesOf(scope.policy.risk);
  const isCode = (path: string) => !is.docs(path) || is.steering(path);
  // Rust keeps unit tests beside the code.
  const holdsTests = (path: string) => languageOf(path) !== undefined && (is.tests(path) || path.endsWith('.rs'));
  const isDependency = (path: string) => is.manifests(path) || is.locks(path) || isSourceSetting(path);
  const isSetting = (path: string) => is.check_config(path) || holdsSettings(path);
  const files = entries.filter(({path, from, mode}) => mode !== '160000' && (isCode(path) || isCode(from)));
  if (files.length === 0) return [];

  const commands = commandsOf(scope.project);
  const scriptPaths = commands.flatMap(({cwd}) => SCRIPT_FILES.map(name => posix.join(cwd, name)));
  const wanted = files.filter(({path, from}) =>
    [path, from].some(name => holdsTests(name) || isDependency(name) || isSetting(name) || isScriptFile(name)),
  );
  const folderOf = (path: string) => `${base}:${path.slice(0, path.lastIndexOf('/') + 1)}`;
  const objects = await readObjects(scope, [
    ...scriptPaths.map(path => `${base}:${path}`),
    ...wanted.filter(({isNew}) => isNew).map(({path}) => folderOf(path)),
    ...wanted.flatMap(entry => sidesOf(entry, base).filter(name => name !== undefined)),
  ]);
  const {edits, unread} = editsOf(wanted, base, objects);
  const having = (test: (path: string) => boolean) => edits.filter(({path, from}) => test(path) || test(from));

  const scriptFiles = [
    ...scriptPaths.map(path => ({path, text: objects.get(`${base}:${path}`) ?? ''})),
    ...having(isScriptFile).map(({from, before = ''}) => ({path: from, text: before})),
  ];
  const onlyTests = files.every(({path}) => is.tests(path));
  return [
    ...unread,
    ...dependencyFindings(having(isDependency), is.locks),
    ...testFindings(having(holdsTests), {holdsTests, onlyTests}),
    ...scriptFindings(reachOf(commands, scriptFiles), files, edits, holdsTests),
    // The settings of a folder that is itself new govern no check that passed before.
    ...having(isSetting)
      .filter(({path, before}) => before !== undefined || objects.has(folderOf(path)))
      .flatMap(edit => settingFindings(edit, is.check_config)),
  ];
}
