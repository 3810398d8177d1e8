// Takes one turn in a process of its own, for tests that kill it or bound its memory. Prints the outcome.
import {text} from 'node:stream/consumers';
import {masker} from '../../src/core/mask.js';
import type {Activity} from '../../src/runtime/runtime.js';
import {runtimeFor} from '../../src/runtime/runtimes.js';

const {scope, turn} = JSON.parse(await text(process.stdin));
const activities: Activity[] = [];
process.on('SIGINT', () => {});
const runtime = await runtimeFor(turn.choice.runtime);
const outcome = await runtime.run(
  {...scope, mask: masker([]), signal: new AbortController().signal, report: () => {}},
  {...turn, onThread: () => {}, onActivity: activity => activities.push(activity)},
);
console.log(JSON.stringify({outcome, activities: activities.length}));
