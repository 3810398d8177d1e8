import type {ErrorObject} from 'ajv';

/** A standalone validator, made from schemas/ at build time. */
export type Validator<T> = ((value: unknown) => value is T) & {readonly errors?: ErrorObject[] | null};

export type Mismatch = {readonly path: string[]; readonly text: string; readonly error: ErrorObject};

function explain({keyword, params, message, schemaPath}: ErrorObject): string {
  if (keyword === 'additionalProperties') return 'is not a known key';
  if (keyword === 'enum') return `must be one of ${params.allowedValues.join(', ')}`;
  if (keyword === 'const') return `must be ${params.allowedValue}`;
  if (keyword === 'minLength') return 'must not be empty';
  if (keyword === 'maxLength') return `is longer than the limit of ${params.limit} characters`;
  if (keyword === 'maxItems') return `has more than the limit of ${params.limit} entries`;
  if (schemaPath.includes('Duration') || params.pattern?.includes('ms|s'))
    return 'must be a duration such as 90s or 30m';
  return message ?? 'is not valid';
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
