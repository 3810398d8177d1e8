import type {Metrics} from '../../core/generated/types.js';
import {PROMETHEUS_TYPE, prometheusText} from '../prometheus.js';
import {type Route, shape} from '../route.js';

const FILTERS = ['repo', 'branch', 'worker', 'limit'] as const;

const get = (
  path: string,
  summary: string,
  gives: Route['gives'],
  answer: Route['answer'],
  query?: Route['query'],
): Route => ({method: 'get', path, summary, gives, answer, query});

const listOf = (name: string): object => ({type: 'array', items: shape(name)});

/** One part of the metrics, under its own name. */
const part = (name: keyof Metrics, summary: string, schema: object): Route =>
  get(
    `/${name}`,
    summary,
    {type: 'object', required: [name], properties: {[name]: schema}},
    async ({remote, query}) => ({[name]: (await remote.metrics(query))[name]}),
    FILTERS,
  );

export const LOOKS: readonly Route[] = [
  get('/health', 'The service; with status 503 unless it is running', shape('ServiceView'), ({remote, c}) => {
    const service = remote.health();
    return c.json(service, service.state === 'running' ? 200 : 503);
  }),
  get('/config', 'The registered repositories and the policy', shape('ApiConfig'), ({remote}) => remote.config()),
  get(
    '/runs',
    "Runs in the board's order, and the workers",
    shape('RunPage'),
    ({remote, query}) => remote.runs(query),
    [...FILTERS, 'offset', 'bucket', 'state', 'text', 'landed'],
  ),
  get('/runs/:run', 'One run', shape('RunView'), ({remote, run}) => remote.run(run)),
  get(
    '/runs/:run/why',
    'What a run waits for, or why it ended',
    shape('Why'),
    async ({remote, run}) => (await remote.review(run)).why,
  ),
  get('/runs/:run/review', "A run's change, verdicts and cost", shape('Review'), ({remote, run}) => remote.review(run)),
  get('/runs/:run/diff', "A run's diff", shape('DiffView'), ({remote, run, query}) => remote.diff(run, query.since), [
    'since',
  ]),
  get('/runs/:run/events', "A run's journal", shape('EventPage'), ({remote, run, query}) => remote.events(run, query), [
    'after',
    'limit',
  ]),
  get(
    '/metrics',
    'What `harness metrics` shows',
    shape('Metrics'),
    ({remote, query}) => remote.metrics(query),
    FILTERS,
  ),
  get(
    '/metrics/prometheus',
    'The metrics, for Prometheus',
    PROMETHEUS_TYPE,
    async ({remote, c, query}) =>
      c.body(prometheusText(await remote.metrics({...query, limit: 1})), 200, {'Content-Type': PROMETHEUS_TYPE}),
    ['repo', 'branch', 'worker'],
  ),
  part('workers', 'Each worker and its run', listOf('WorkerView')),
  part('queue', 'What waits for a worker, and any pause', shape('QueueMetrics')),
  part('leases', 'Which worker holds which run', listOf('LeaseView')),
  part('budgets', 'Tokens against ceilings and budgets', shape('Budgets')),
  part('exceptions', 'Runs that wait for a person, or have stopped', shape('Exceptions')),
];
