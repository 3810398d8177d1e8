import type {DiffView, Review} from '../../src/control/types.js';
import type {FeedLine, Overlap, RunView, WorkerView} from '../../src/core/generated/types.js';

export const NOW = new Date(2026, 0, 5, 12, 10).getTime();
export const TREE = 'a1b2c3d4'.repeat(5);

export const aRun = (id: string, title: string, more: Partial<RunView> = {}): RunView =>
  ({
    ...{id, title, goal: title, repo: '/src/shop', branch: `agent/${id}`, workspace: `/state/worktrees/${id}`},
    ...{state: 'queued', bucket: 'queued', note: 'queued', role: null, risk: null, tokens: 0, pr: null, error: null},
    ...{
      mode: 'auto',
      priority: 0,
      createdAt: NOW - 600_000,
      since: NOW - 240_000,
      readyAt: null,
      base: {branch: 'main', commit: 'b'.repeat(40), tree: 'c'.repeat(40)},
    },
    ...{tree: null, commit: null, wait: null, stages: [], landed: false, parent: null, after: [], worker: null},
    ...more,
  }) as RunView;

const stages = (...statuses: string[]) =>
  statuses.map((status, index) => ({
    name: ['implement', 'quality', 'security', 'review'][index],
    status,
  })) as RunView['stages'];

export const awaitingApproval = (id: string, title: string, tree = TREE) =>
  aRun(id, title, {
    ...({state: 'awaiting_approval', bucket: 'needs_input', note: 'approve', risk: 'high', tokens: 61_200} as const),
    tree,
    stages: stages('passed', 'passed', 'passed', 'passed'),
    wait: {
      ...({kind: 'approval', text: 'Waits for approval', tree, options: []} as const),
      options: [],
      reasons: [
        {id: 'risk', kind: 'risk', text: 'High risk: src/auth/** changed', allows: 'a commit on a local branch'},
      ],
    },
  });

export const sampleRuns = (): RunView[] => [
  awaitingApproval('k7f2aa0001', 'Rotate the signing key'),
  aRun('m1c9bb0002', 'Page the orders list', {
    ...({repo: '/src/api', state: 'awaiting_input', bucket: 'needs_input', note: 'answer'} as const),
    wait: {kind: 'question', text: 'Which database?', tree: null, reasons: [], options: ['PostgreSQL', 'SQLite']},
  }),
  aRun('p0d3cc0003', 'Fix the invoice total', {
    ...({state: 'running', bucket: 'running', note: 'repair 2/3', role: 'implementer', worker: 'w1'} as const),
    stages: stages('running', 'failed', 'pending', 'pending'),
  }),
  aRun('t9a1dd0004', '修复登录 🚀🚀 页面', {state: 'running', bucket: 'testing', note: 'reviewer', worker: 'w2'}),
  aRun('q5e8ee0005', 'Upgrade the mailer', {priority: 2}),
  aRun('d3b7ff0006', 'Drop the legacy importer', {
    ...({state: 'blocked', bucket: 'stopped', note: 'blocked'} as const),
    error: {code: 'setup-failed', message: 'npm ci failed.', next: 'Fix it, then retry.'},
  }),
  aRun('c44egg0007', 'Document the webhooks', {
    ...({repo: '/src/docs', state: 'completed', bucket: 'ready', note: 'PR #212', tree: TREE, commit: TREE} as const),
    pr: 'https://example.test/docs/pull/212',
  }),
];

const idle = {run: null, role: null, model: null, since: null, action: null, actionAt: null, tokens: 0, samples: []};

export const sampleWorkers = (): WorkerView[] => [
  {
    id: 'w1',
    run: 'p0d3cc0003',
    role: 'implementer',
    model: 'sol/high',
    since: NOW - 130_000,
    action: 'edit src/invoice.ts',
    actionAt: NOW - 2000,
    tokens: 48_000,
    samples: [6000, 27_000, 48_000, 63_000],
  },
  {
    id: 'w2',
    run: 't9a1dd0004',
    role: 'reviewer',
    model: 'terra/med',
    since: NOW - 400_000,
    action: 'cat 登录.ts',
    actionAt: NOW - 300_000,
    tokens: 12_000,
    samples: [5000, 7000],
  },
  {id: 'w3', ...idle},
];

export const sampleOverlap = (): Overlap => ({
  pairs: [
    {a: 'k7f2aa0001', b: 'c44egg0007', result: 'same_files', files: ['README.md'], hunks: []},
    {
      a: 'p0d3cc0003',
      b: 't9a1dd0004',
      result: 'conflict',
      files: ['src/invoice.ts'],
      hunks: [
        {
          file: 'src/invoice.ts',
          line: 4,
          text: '<<<<<<< p0d3cc\nreturn net + tax;\n=======\nreturn round(net);\n>>>>>>> t9a1dd\n',
        },
      ],
    },
  ],
  order: ['c44egg0007', 'k7f2aa0001', 'p0d3cc0003', 't9a1dd0004'],
  bases: [{run: 'c44egg0007', branch: 'main', behind: 3, result: 'clean', files: []}],
});

export const aLine = (text: string, more: Partial<FeedLine> = {}): FeedLine => ({
  at: NOW,
  level: 'info',
  source: 'implementer',
  text,
  ...more,
});

export const sampleFeed = (): FeedLine[] => [
  aLine('edit src/auth/keys.ts'),
  aLine('thinking about key sizes', {level: 'debug'}),
  aLine('npm test passed in 18s', {source: 'quality', detail: '42 passing'}),
  aLine('high-risk: src/auth/**', {source: 'router', level: 'warn'}),
];

const files: DiffView['files'] = [
  {path: 'src/auth/keys.ts', status: 'modified', added: 3, removed: 2, binary: false},
  {path: 'docs/keys.md', status: 'added', added: 1, removed: 0, binary: false},
];

export const sampleDiff = (tree: string | null): DiffView => ({
  ...{tree, files, fileCount: 2, cut: null},
  patch: `diff --git a/src/auth/keys.ts b/src/auth/keys.ts
index 1111111..2222222 100644
--- a/src/auth/keys.ts
+++ b/src/auth/keys.ts
@@ -1,3 +1,4 @@
 import {sign} from './sign.js';
-const KEY = 'first';
+// Rotated each month.
+const KEY = currentKey('signing', 2048);
 export const token = (user: string) => sign(user, KEY);
@@ -40,2 +41,2 @@ export function verify
-\treturn true;
+\treturn check(token);
 }
diff --git a/docs/keys.md b/docs/keys.md
new file mode 100644
--- /dev/null
+++ b/docs/keys.md
@@ -0,0 +1 @@
+# Keys
`,
});

export const sampleReview = (run: RunView, seenTree: string | null): Review => ({
  run,
  why: {
    headline: run.wait?.text ?? run.note,
    rule: {id: 'high-risk', says: 'High risk needs a person.'},
    evidence: [],
    choices: [],
  },
  summary: 'The key now comes from the key store.',
  plan: '1. Read the key from the store.',
  change: {files, fileCount: 2, added: 4, removed: 2},
  verdicts: [
    {
      ...({
        gate: 'quality',
        tree: TREE,
        verdict: 'works',
        summary: '1 check passed',
        fingerprint: '',
        ms: 18_000,
      } as const),
      ...{blockers: [], evidence: [], findings: []},
      checks: [{name: 'test', command: 'npm test', status: 'passed', ms: 18_000, output: '', log: 'logs/test.log'}],
    },
  ],
  turns: [{role: 'implementer', model: 'sol/high', reason: 'first try', tokens: 48_000, ms: 130_000}],
  spent: {turns: 2, tokens: 61_200, ms: 150_000},
  budget: {turns: 6, tokens: 400_000, ms: 1_800_000},
  seenTree,
  landing: null,
});
