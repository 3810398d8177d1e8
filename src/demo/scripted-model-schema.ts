type Schemas = Readonly<Record<string, Schema>>;

export type Schema = {
  readonly title?: string;
  readonly type?: string | readonly string[];
  readonly properties?: Schemas;
  readonly required?: readonly string[];
  readonly additionalProperties?: unknown;
  readonly items?: Schema;
  readonly anyOf?: readonly Schema[];
  readonly enum?: readonly unknown[];
  readonly format?: string;
  readonly $ref?: string;
  readonly $defs?: Schemas;
  readonly definitions?: Schemas;
};

type Node = {readonly schema: Schema; readonly path: string; readonly depth: number};

const REFUSED = [
  ...['allOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependencies', 'dependentRequired', 'dependentSchemas'],
  ...['propertyNames', 'minProperties', 'maxProperties', 'unevaluatedProperties', 'uniqueItems', 'contains'],
];
const FORMATS = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'];

function nodesOf(node: Node): Node[] {
  const {properties, items, anyOf, $defs, definitions} = node.schema;
  const under = (group: object | undefined, depth: number): Node[] =>
    Object.entries(group ?? {}).flatMap(([key, schema]) => nodesOf({schema, path: `${node.path}/${key}`, depth}));
  const beside = {...anyOf, ...$defs, ...definitions, ...(items && {items})};
  return [node, ...under(properties, node.depth + 1), ...under(beside, node.depth)];
}

function faultOf({schema, depth}: Node): string | undefined {
  const refused = REFUSED.find(keyword => keyword in schema);
  if (refused) return `'${refused}' is not permitted`;
  if (depth > 10) return 'it is nested more than 10 levels deep';
  if (schema.$ref) return schema.$ref.startsWith('#') ? undefined : 'a reference must be local';
  if (!schema.type && !schema.anyOf) return "it must have a 'type' key";
  if (schema.format && !FORMATS.includes(schema.format)) return `'${schema.format}' is not a valid format`;
  const types = [schema.type].flat();
  if (types.includes('array') && !schema.items) return "an array must have 'items'";
  if (!types.includes('object')) return undefined;
  if (schema.additionalProperties !== false) return "'additionalProperties' must be false";
  const [keys, required] = [Object.keys(schema.properties ?? {}), schema.required ?? []];
  const odd = keys.find(key => !required.includes(key)) ?? required.find(key => !keys.includes(key));
  return odd && `'required' must list exactly the keys of 'properties', and differs at '${odd}'`;
}

/** Why OpenAI's strict structured outputs would refuse a schema. Codex passes any schema on unchecked. */
export function schemaFault(root: Schema): string | undefined {
  if (root.type !== 'object' || root.anyOf) return 'the root must be an object, and not a union';
  const nodes = nodesOf({schema: root, path: '#', depth: 0});
  const faulty = nodes.find(faultOf);
  if (faulty) return `at ${faulty.path}, ${faultOf(faulty)}`;
  if (nodes.flatMap(({schema}) => Object.keys(schema.properties ?? {})).length > 5000) return 'over 5000 properties';
  if (nodes.flatMap(({schema}) => schema.enum ?? []).length > 1000) return 'over 1000 enum values';
  return undefined;
}
