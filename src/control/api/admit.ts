import {badInput} from '../../core/errors.js';
import type {Action, TaskRequest} from '../../core/generated/types.js';
import validateBatch from '../../core/generated/validate-Batch.js';
import {head, some} from '../../core/text.js';
import {dropEmptyKeys, parseYaml} from '../../core/yaml.js';
import type {Store} from '../../engine/store.js';
import {readHome} from '../../runs/home-journal.js';
import {reposNamed} from '../repo-names.js';
import {DELIVERY_FIELDS, type Fields, isRemoteSource, LOCAL_FIELDS, type Offer, TASK_FIELDS} from './actions.js';

// Turns what a caller from outside sent into an Action. The values are checked where every action's are.

export type Body = Readonly<Record<string, unknown>>;

const PROSE = ['goal', 'text', 'note', 'log'];

const hasNul = (value: unknown): boolean => typeof value === 'string' && value.includes('\0');

const rootsOf = ({home}: Store): string[] => [...readHome(home).repos.keys()];

function checked(body: Body, {required, properties}: Fields): Body {
  const next = `This takes ${Object.keys(properties).join(', ') || 'no fields'}.`;
  const stray = Object.keys(body).find(name => !Object.hasOwn(properties, name));
  if (stray !== undefined && LOCAL_FIELDS.includes(stray))
    throw badInput('local-only', `\`${stray}\` can be given only on the service's own command line.`, next);
  if (stray !== undefined) throw badInput('invalid-action', `\`${head(stray, 100)}\` is not a known key.`, next);
  const missing = required.find(name => body[name] === undefined);
  if (missing) throw badInput('invalid-action', `\`${missing}\` is missing.`, next);
  // No command line can carry a NUL. In prose, masking takes it out.
  const odd = Object.keys(body).find(name => !PROSE.includes(name) && hasNul(body[name]));
  if (odd) throw badInput('invalid-action', `\`${odd}\` holds a NUL character.`, 'Remove it.');
  return body;
}

function notRegistered(roots: readonly string[], name?: string): Error {
  const what = name === undefined ? 'No repository is' : `"${head(name, 200)}" is not`;
  const known = roots.length > 0 ? `Name one of ${some(roots, 10)}, or run` : 'Run';
  return badInput('not-registered', `${what} registered.`, `${known} \`harness init\` in the repository.`);
}

/** Settled from the home's list alone, so that a caller cannot have any other folder looked at. */
function registered(roots: readonly string[], name: unknown): string {
  if (name !== undefined && typeof name !== 'string') throw badInput('no-repo', '`repo` must be text.', 'Correct it.');
  const found = name === undefined ? roots : reposNamed(roots, name.replace(/\/$/, ''));
  if (found.length === 0) throw notRegistered(roots, name);
  if (found.length === 1) return found[0] as string;
  const message = name === undefined ? 'No `repo` is named.' : `Several repositories are called "${name}".`;
  throw badInput('no-repo', message, `Name one of ${some(found, 10)}.`);
}

/** Its commands run with the service's own PATH. */
const placed = (store: Store, body: Body): Body => ({
  ...body,
  repo: registered(rootsOf(store), body.repo),
  path: store.env.PATH ?? '',
});

export const taskAction = (store: Store, body: Body): Action => ({
  type: 'add',
  task: {...placed(store, checked(body, TASK_FIELDS)), source: 'api'} as TaskRequest,
});

export function deliveryAction(store: Store, body: Body): Action {
  if (!isRemoteSource(checked(body, DELIVERY_FIELDS).source))
    throw badInput('invalid-action', '`source` is not known.', 'Give api, webhook, github_issue or ci.');
  return {type: 'add', task: placed(store, body) as unknown as TaskRequest};
}

export function offeredAction(store: Store, {type, subject, fields}: Offer, body: Body, run?: string): Action {
  checked(body, fields);
  return {...(subject === 'repo' ? placed(store, body) : body), type, ...(subject === 'run' && {run})} as Action;
}

export function batchAction(store: Store, text: string, dryRun?: boolean): Action {
  const [name, roots] = ['the batch', rootsOf(store)];
  const {repositories = {}, tasks} = parseYaml(text, {name, validate: validateBatch, complete: dropEmptyKeys}).value;
  const aliases = new Set(Object.keys(repositories).map(alias => alias.toLowerCase()));
  const paths = [
    ...Object.values(repositories).map(entry => (typeof entry === 'string' ? entry : entry.path)),
    ...tasks.flatMap(({repo}) => (repo === undefined || aliases.has(repo.toLowerCase()) ? [] : [repo])),
  ];
  const stranger = paths.find(path => !roots.includes(path.replace(/\/$/, '')));
  if (stranger !== undefined) throw notRegistered(roots, stranger);
  const needsDefault = aliases.size === 0 && tasks.some(({repo}) => repo === undefined);
  const cwd = needsDefault ? registered(roots, undefined) : '/';
  return {type: 'batch', text, name, cwd, path: store.env.PATH ?? '', dryRun};
}
