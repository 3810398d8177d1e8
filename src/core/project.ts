import {existsSync} from 'node:fs';
import {join} from 'node:path';
import type {Project} from './generated/types.js';
import validate from './generated/validate-Project.js';
import {LIMITS} from './limits.js';
import {readText} from './read-text.js';
import {dropEmptyKeys, parseYaml} from './yaml.js';

export const projectFile = (repo: string): string => join(repo, '.agent', 'project.yaml');

/** Read from the user's checkout, never from a tree that an agent wrote. No file means no settings. */
export async function loadProject(repo: string): Promise<Project> {
  const name = projectFile(repo);
  if (!existsSync(name)) return {};
  return parseYaml(await readText(name, LIMITS.configBytes), {name, validate, complete: dropEmptyKeys}).value;
}
