import {readdirSync, readFileSync} from 'node:fs';
import {basename} from 'node:path';
import {installed} from '../core/install.js';

const pascal = (name: string): string => name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());

const nameOf = (ref: string): string => ref.split('/definitions/')[1] ?? pascal(basename(ref, '.json'));

function definitions(): Record<string, unknown> {
  const files = readdirSync(installed('schemas')).filter(file => file.endsWith('.json'));
  return Object.assign(
    {},
    ...files.map(file => {
      const {definitions, $schema: _dialect, ...root} = JSON.parse(readFileSync(installed('schemas', file), 'utf8'));
      return {...definitions, [nameOf(file)]: root};
    }),
  );
}

/** Points a document's references at components, and gives those of schemas/ that it reaches. */
export function withComponents<T>(document: T): {document: T; schemas: Record<string, unknown>} {
  const known = definitions();
  const schemas: Record<string, unknown> = {};
  const relink = (value: unknown): T =>
    JSON.parse(JSON.stringify(value), (key, ref) => {
      if (key !== '$ref') return ref;
      const name = nameOf(ref);
      if (!(name in schemas)) {
        // Taken first, so that a schema may refer to itself.
        schemas[name] = {};
        schemas[name] = relink(known[name]);
      }
      return `#/components/schemas/${name}`;
    });
  return {document: relink(document), schemas};
}
