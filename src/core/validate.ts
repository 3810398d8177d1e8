import type {ErrorObject} from 'ajv';

/** A standalone validator, made from schemas/ at build time. */
export type Validator<T> = ((value: unknown) => value is T) & {readonly errors?: ErrorObject[] | null};

export type Mismatch = {readonly path: string[]; readonly text: string; readonly error: ErrorObject};

const TYPES: Record<string, string> = {
  object: 'a map of keys',
  array: 'a list',
  string: 'text (quote it if need be)',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

const FAULTS: Record<string, (params: ErrorObject['params']) => string> = {
  additionalProperties: () => 'is not a known key',
  required: ({missingProperty}) => `needs \`${missingProperty}\``,
  type: ({type}) =>
    `must be ${[type]
      .flat()
      .map(name => TYPES[name] ?? name)
      .join(' or ')}`,
  enum: ({allowedValues}) => `must be one of ${allowedValues.join(', ')}`,
  const: ({allowedValue}) => `must be ${allowedValue}`,
  minimum: ({limit}) => `must be at least ${limit}`,
  maximum: ({limit}) => `must be at most ${limit}`,
  minLength: () => 'must not be empty',
  minItems: () => 'must not be empty',
  maxLength: ({limit}) => `is longer than the limit of ${limit} characters`,
  maxItems: ({limit}) => `has more than the limit of ${limit} entries`,
  pattern: ({pattern}) => `must match ${pattern}`,
  discriminator: () => 'needs a known `type`',
};

function explain({keyword, params, schemaPath}: ErrorObject): string {
  if (schemaPath?.includes('Duration')) return 'must be a duration such as 90s or 30m';
  return FAULTS[keyword]?.(params) ?? 'is not valid';
}

/** What the validator last refused, in words. */
export function mismatchOf(validate: Validator<unknown>): Mismatch {
  const error = validate.errors?.[0] as ErrorObject;
  const path = error.instancePath
    .split('/')
    .slice(1)
    .map(part => part.replaceAll('~1', '/').replaceAll('~0', '~'));
  const key = error.params.additionalProperty ?? error.propertyName;
  if (key !== undefined) path.push(key);
  return {path, error, text: `${path.length > 0 ? `\`${path.join('.')}\`` : 'the top level'} ${explain(error)}`};
}
