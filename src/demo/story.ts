import {setTimeout as sleep} from 'node:timers/promises';
import {agreeable, planned, wrote} from './answers.js';
import type {Call, Reply} from './scripted-model.js';

type Turn = readonly Reply[];

const edit = (say: string, files: Record<string, string>): Reply => ({files, say: [say]});
const look = (command: string): Reply => ({command});
const done = (summary: string, commit_message: string): Reply => wrote(summary, {commit_message});
const cart = (body: string): Record<string, string> => ({
  'src/cart.js': `export const SHIPPING = 490;\n\nexport function shipping(subtotal) {\n  ${body}\n}\n`,
});
const invoice = (amount: string): Record<string, string> => ({
  'src/invoice.js': `export function total(lines) {\n  return lines.reduce((sum, line) => sum + ${amount}, 0);\n}\n`,
});

/** Each goal of the demo, with the implementer's turns: one passes, one is repaired, one asks, and two collide. */
export const STORY: Record<string, readonly Turn[]> = {
  'Fix the invoice total': [
    [
      look('cat src/invoice.js'),
      edit('The total ignores quantities.', invoice('line.price * line.quantity')),
      done('Multiplied each price by its quantity.', 'Count quantities in the invoice total'),
    ],
    [
      edit('A line without a quantity made the total NaN.', invoice('line.price * (line.quantity ?? 1)')),
      done('Multiplied each price by its quantity, which defaults to one.', 'Count quantities in the invoice total'),
    ],
  ],
  'Rotate the signing key': [
    [
      look('grep -rn ACTIVE_KEY src test'),
      edit('Old sessions must stay valid.', {
        'src/auth/keys.js':
          "export const ACTIVE_KEY = 'key-2027';\nconst RETIRED_KEYS = ['key-2026'];\nexport const accepts = id => id === ACTIVE_KEY || RETIRED_KEYS.includes(id);\n",
      }),
      done('Signs with the new key, and still accepts the old one.', 'Rotate the signing key'),
    ],
  ],
  'Document the webhooks': [
    [
      edit('Writing a page for them.', {
        'docs/webhooks.md': '# Webhooks\n\nThe shop posts `order.paid` to your URL, and tries three times.\n',
      }),
      done('Added docs/webhooks.md.', 'Document the webhooks'),
    ],
  ],
  'Ship orders over 50 for free': [
    [
      look('cat src/cart.js'),
      edit('Adding the threshold.', cart('return subtotal >= 5000 ? 0 : SHIPPING;')),
      done('Shipping is free from 50.00.', 'Ship large orders for free'),
    ],
  ],
  'Charge no shipping on an empty cart': [
    [
      look('cat src/cart.js'),
      edit('An empty cart ships nothing.', cart('return subtotal === 0 ? 0 : SHIPPING;')),
      done('An empty cart costs nothing.', 'Charge no shipping on an empty cart'),
    ],
  ],
};

const improvised = (number: number): Turn => [
  edit('The model is scripted here, so it can only take a note.', {
    [`notes/note-${number}.md`]: 'A real agent would have made the change that you asked for.\n',
  }),
  done('Took a note: the model of the demo is scripted.', 'Take a note'),
];

/** The demo's scripted model. It takes about `paceMs` over each reply, so that there is something to watch. */
export function storyteller(paceMs: number): (call: Call) => Promise<Reply> {
  const threads = new Map<string, {turns: Turn[]; now?: Turn}>();
  let notes = 0;
  function replyTo({role, prompt, threadId, step}: Call): Reply {
    if (role === 'planner') return planned('The patch already meets the goal.');
    if (role !== 'implementer') return agreeable(role);
    const goal = prompt.match(/<task>\n(.*)/)?.[1] ?? '';
    const thread = threads.get(threadId) ?? {turns: [...(Object.hasOwn(STORY, goal) ? (STORY[goal] ?? []) : [])]};
    threads.set(threadId, thread);
    if (step === 0) thread.now = thread.turns.shift() ?? improvised(++notes);
    return thread.now?.[step] ?? agreeable(role);
  }
  return async call => {
    await sleep(paceMs * (0.5 + Math.random()));
    return {...replyTo(call), usage: {input: Math.round(call.bytes / 4), output: 150}};
  };
}
