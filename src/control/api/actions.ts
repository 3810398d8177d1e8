import schema from '../../../schemas/action.json' with {type: 'json'};
import type {Action} from '../../core/generated/types.js';

type Shape = {readonly required: readonly string[]; readonly properties: Readonly<Record<string, unknown>>};

/** What a caller from outside may say in one action, as JSON Schema. */
export type Fields = Shape & {readonly type: 'object'; readonly additionalProperties: false};

export type Offer = {
  readonly type: Action['type'];
  readonly subject: 'run' | 'repo' | 'service';
  readonly fields: Fields;
};

/** These name files, programs or sockets of this machine, which only a caller on it may choose. */
export const LOCAL_FIELDS: readonly string[] = ['attachments', 'cwd', 'path', 'sshAuthSock'];

function fieldsOf({required, properties}: Shape, ...supplied: string[]): Fields {
  const isOpen = (name: string): boolean => !LOCAL_FIELDS.includes(name) && !supplied.includes(name);
  return {
    type: 'object',
    additionalProperties: false,
    required: required.filter(name => isOpen(name) && name !== 'repo'),
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => isOpen(name))),
  };
}

const TASK = fieldsOf(schema.definitions.TaskRequest);
const SOURCES = ['api', 'webhook', 'github_issue', 'ci'];

export const TASK_FIELDS = fieldsOf(TASK, 'source');

/** A task from another system, which may deliver it more than once. */
export const DELIVERY_FIELDS = fieldsOf(
  {required: [...TASK.required, 'source', 'externalId'], properties: {...TASK.properties, source: {enum: SOURCES}}},
  'key',
);

export const isRemoteSource = (source: unknown): boolean => SOURCES.includes(source as string);

/** These three carry a document rather than fields, so each has a way in of its own. */
const DOCUMENTS: readonly string[] = ['add', 'batch', 'github-event'];

/** Every other member of the Action union. */
export const OFFERS: readonly Offer[] = (schema.oneOf as Shape[]).flatMap(shape => {
  const tag = shape.properties.type as {const?: Action['type']; enum?: Action['type'][]};
  const subject = (['run', 'repo'] as const).find(name => name in shape.properties) ?? 'service';
  return [tag.const ?? tag.enum ?? []]
    .flat()
    .filter(type => !DOCUMENTS.includes(type))
    .map(type => ({type, subject, fields: fieldsOf(shape, 'type', 'run')}));
});
