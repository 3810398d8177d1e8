import {join} from 'node:path';
import {some} from '../../../core/text.js';
import type {Place} from '../../../git/git.js';
import {listFiles, readSmall} from './checkout.js';

const ENV_FILE = /(?:^|\/)\.env(?:\.(?:local|test|development)){0,2}$/;
const MANIFEST = /(?:^|\/)(?:package\.json|pyproject\.toml|requirements\.txt|go\.mod|Cargo\.toml|Makefile)$/;
const COMPOSE = /(?:^|\/)(?:docker-)?compose(?:[.-]\w+)?\.ya?ml$/;
const DATABASE = /^\s*image:.*?\b(postgres|postgis|pgvector|mysql|mariadb|mongo|redis|valkey|elasticsearch|rabbitmq)/m;

async function missingEnvFiles(place: Place): Promise<string[]> {
  const ignored = await listFiles(place, '--others', '--ignored', '--exclude-standard', '--directory');
  const files = ignored.filter(path => ENV_FILE.test(path));
  const list = join(place.repo, '.worktreeinclude');
  if (files.length === 0 || !readSmall(list)) return files;
  const literal = files.map(path => `:(literal)${path}`);
  const included = await listFiles(place, '--others', '--ignored', `--exclude-from=${list}`, '--', ...literal);
  return files.filter(path => !included.includes(path));
}

/** What a run will lack, or cannot reach, in this repository. */
export async function surroundings(place: Place, tracked: readonly string[]): Promise<string[]> {
  const [envFiles, untracked] = await Promise.all([
    missingEnvFiles(place),
    listFiles(place, '--others', '--exclude-standard', '--directory', '--no-empty-directory'),
  ]);
  const manifests = untracked.filter(path => MANIFEST.test(path));
  const [database] = tracked
    .filter(path => COMPOSE.test(path))
    .flatMap(path => {
      const image = DATABASE.exec(readSmall(join(place.repo, path)))?.[1];
      return image ? [`${path} starts ${image}`] : [];
    });
  return [
    manifests.length > 0 && `Runs see only what is committed, so this is left out: ${some(manifests)}.`,
    envFiles.length > 0 &&
      `Runs will not have ${some(envFiles)}, which git ignores. List what the checks need in .worktreeinclude.`,
    database &&
      `${database}. If the checks need it, set \`network: host\`: by default they cannot reach this machine's ports.`,
  ].filter(note => typeof note === 'string');
}
