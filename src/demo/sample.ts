/** The repository that the demo works on. */
export const SAMPLE: Record<string, string> = {
  'README.md': '# Shop\n\nInvoices, a cart and signed sessions.\n',
  'package.json': '{"name": "shop", "private": true, "type": "module"}\n',
  '.agent/project.yaml': 'version: 1\nchecks:\n  test: node test/shop.test.js\n',
  'src/invoice.js': `export function total(lines) {
  return lines.reduce((sum, line) => sum + line.price, 0);
}
`,
  'src/cart.js': `export const SHIPPING = 490;

export function shipping(subtotal) {
  return SHIPPING;
}
`,
  'src/auth/keys.js': `export const ACTIVE_KEY = 'key-2026';
export const accepts = id => id === ACTIVE_KEY;
`,
  'test/shop.test.js': `import assert from 'node:assert/strict';
import {ACTIVE_KEY, accepts} from '../src/auth/keys.js';
import {shipping} from '../src/cart.js';
import {total} from '../src/invoice.js';

assert.equal(total([{price: 250}, {price: 100}]), 350);
assert.equal(shipping(1000), 490);
assert.ok(accepts(ACTIVE_KEY));
`,
};
