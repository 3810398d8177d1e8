import type {Context} from 'hono';
import {DELIVERY_FIELDS, OFFERS, type Offer, TASK_FIELDS} from '../../control/api/actions.js';
import type {Outcome} from '../../control/types.js';
import {bodyOf, textOf} from '../body.js';
import {type Route, shape} from '../route.js';

export const ACTOR_HEADER = 'Harness-Actor';

const actorOf = (c: Context): string | undefined => c.req.header(ACTOR_HEADER);

/** As the command line prints it: the run, or what happened when it concerns none. */
const resultOf = ({runs: [run], message}: Outcome): object => run ?? {message};

const PLACES = {
  run: {prefix: '/runs/:run', gives: shape('RunView')},
  repo: {prefix: '/tasks', gives: shape('RunView'), status: 202},
  service: {prefix: '/service', gives: shape('ApiMessage')},
} as const;

function routeOf(offer: Offer): Route {
  const {prefix, ...answering} = PLACES[offer.subject];
  return {
    method: 'post',
    path: `${prefix}/${offer.type}`,
    summary: `The action \`${offer.type}\``,
    takes: offer.fields,
    ...answering,
    answer: async ({remote, c, run}) => resultOf(await remote.act(offer, await bodyOf(c), run, actorOf(c))),
  };
}

export const ACTS: readonly Route[] = [
  {
    method: 'post',
    path: '/tasks',
    summary: 'Queue a task; the same `key` gives the same run',
    takes: TASK_FIELDS,
    gives: shape('RunView'),
    status: 202,
    answer: async ({remote, c}) => resultOf(await remote.add(await bodyOf(c), actorOf(c))),
  },
  {
    method: 'post',
    path: '/events',
    summary: "Queue another system's task; the same `source` and `externalId` give the same run",
    takes: DELIVERY_FIELDS,
    gives: shape('RunView'),
    status: 202,
    answer: async ({remote, c}) => resultOf(await remote.deliver(await bodyOf(c), actorOf(c))),
  },
  {
    method: 'post',
    path: '/tasks/batch',
    summary: 'Queue a batch file, in JSON or YAML: all of its tasks or none',
    query: ['dryRun'],
    takes: {...shape('Batch'), required: ['tasks']},
    gives: shape('BatchOutcome'),
    status: 202,
    async answer({remote, c, query: {dryRun = false}}) {
      return {runs: (await remote.batch(await textOf(c), dryRun, actorOf(c))).runs, dryRun};
    },
  },
  ...OFFERS.map(routeOf),
];
