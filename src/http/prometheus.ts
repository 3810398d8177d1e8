import type {Metrics} from '../core/generated/types.js';

export const PROMETHEUS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

type Sample = readonly [value: number | boolean, labels?: Readonly<Record<string, string>>];

const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function gauge(name: string, help: string, samples: readonly Sample[]): string {
  const lines = samples.map(([value, labels = {}]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${quoted(text)}`);
    return `harness_${name}${pairs.length > 0 ? `{${pairs}}` : ''} ${Number(value)}\n`;
  });
  return `# HELP harness_${name} ${help}\n# TYPE harness_${name} gauge\n${lines.join('')}`;
}

/** All are gauges, since deleting a run lowers even the totals. No label names a run, so the series stay few. */
export function prometheusText({service, runs, workers, queue, leases, budgets, exceptions}: Metrics): string {
  const windows = (key: 'tokens' | 'ceiling', ofRepo: boolean): Sample[] =>
    budgets.windows.flatMap(({repo, window, [key]: value}) =>
      value === null || (repo !== null) !== ofRepo ? [] : [[value, {window, ...(repo && {repo})}] as const],
    );
  const busy = workers.filter(({run}) => run !== null).length;
  return [
    gauge('service_healthy', '1 unless the service is draining or degraded.', [[service.state === 'running']]),
    gauge(
      'runs',
      'Runs that have not landed.',
      Object.entries(runs.counts).map(([bucket, count]) => [count, {bucket}]),
    ),
    gauge('workers', 'Workers.', [
      [busy, {state: 'busy'}],
      [workers.length - busy, {state: 'idle'}],
    ]),
    gauge('leases', 'Runs that a worker holds.', [[leases.length]]),
    gauge('pauses', 'Pauses in force.', [[queue.pauses.length]]),
    gauge('exceptions', 'Runs that wait for a person or have stopped.', [[exceptions.count]]),
    gauge('tokens', 'Tokens that the stored runs have spent.', [[runs.tokens]]),
    gauge('window_tokens', 'Tokens spent within the window.', windows('tokens', false)),
    gauge('window_ceiling_tokens', 'The ceiling of the window.', windows('ceiling', false)),
    gauge('repo_window_tokens', 'Tokens spent on a repository within the window.', windows('tokens', true)),
    gauge('repo_window_ceiling_tokens', "The ceiling of a repository's window.", windows('ceiling', true)),
  ].join('');
}
