import {basename, extname} from 'node:path';
import {common, createLowlight} from 'lowlight';
import {blue, cyan, dim, magenta, normal, type Style, yellow} from '../text/style.js';

const lowlight = createLowlight();
type Node = ReturnType<typeof lowlight.highlight>['children'][number];

// Green and red are kept for what was added and removed.
const SCOPES: [RegExp, Style][] = [
  [/comment|quote/, dim],
  [/keyword|selector-tag|meta/, magenta],
  [/string|regexp/, yellow],
  [/number|literal|symbol|attr/, cyan],
  [/title|built_in|type|name|section/, blue],
];

function paint(node: Node): string {
  if (node.type !== 'element') return node.type === 'text' ? node.value : '';
  const style = SCOPES.find(([scope]) => scope.test(String(node.properties.className)))?.[1] ?? normal;
  return style(node.children.map(paint).join(''));
}

/** Colours one row of a file. A row is read alone, so the inside of a long comment or string is taken for code. */
export function colour(path: string, row: string): string {
  if (lowlight.listLanguages().length === 0) lowlight.register(common);
  const language = (extname(path).slice(1) || basename(path)).toLowerCase();
  return lowlight.registered(language) ? lowlight.highlight(language, row).children.map(paint).join('') : row;
}
