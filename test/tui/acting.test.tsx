import {setTimeout as sleep} from 'node:timers/promises';
import {expect, test, vi} from 'vitest';
import type {Reason, RunView, Wait} from '../../src/core/generated/types.js';
import {ctrl, DOWN, ENTER, ESC, openRoom, paste, RIGHT, TAB} from './open-room.js';
import {awaitingApproval, sampleRuns, TREE} from './sample.js';

const K7 = 'k7f2aa0001';

test('a then y approves the tree that was named, and moves to the next run that needs a person', async () => {
  const {shows, type, acted} = await openRoom();
  type('a');
  await shows('k7f2aa Rotate the signing key  tree a1b2c3d4');
  await shows('allows: a commit on a local branch');
  type('y');
  await acted({type: 'approve', run: K7, tree: TREE});
  await shows('▸? m1c9bb');
});

test('Enter does not confirm', async () => {
  const {shows, type, acted} = await openRoom();
  type('x');
  await shows('Abort k7f2aa? (y/N)');
  type(ENTER, 'jxy');
  await acted({type: 'abort', run: 'm1c9bb0002'});
});

test('a confirmation keeps its target while the list reorders, and is refused if the tree has changed', async () => {
  const {shows, type, change, actions} = await openRoom();
  type('a');
  change({
    runs: [awaitingApproval('other00001', 'Another'), awaitingApproval(K7, 'Rotate the signing key', 'f'.repeat(40))],
  });
  await shows('Another');
  await shows('tree a1b2c3d4');
  type('y');
  await shows('The tree has changed. Look again.');
  expect(actions).toEqual([]);
});

test('a key that does not apply says why, in the footer, the help and the palette', async () => {
  const {shows, hides, type} = await openRoom();
  type('Ga');
  await shows('Nothing to approve');
  type('?');
  await shows(/a +approve: Nothing to approve/);
  type('?:appr');
  await shows(/a +approve +Nothing to approve/);
  type(ESC);
  await hides('a approve');
});

test('the palette runs a command by its name', async () => {
  const {type, acted} = await openRoom();
  type(':pause', ENTER);
  await acted({type: 'pause'});
});

test("retry passes the caller's SSH agent, and warnings are shown", async () => {
  const {type, acted, shows} = await openRoom({warnings: ['No service is running.']});
  type('Gkr');
  await acted({type: 'retry', run: 'd3b7ff0006', sshAuthSock: '/run/agent'});
  await shows('▲ No service is running.');
});

test('marked runs are acted on together, leaving out those that it does not apply to', async () => {
  const {type, acted, shows} = await openRoom();
  type('jj  G x');
  await shows('Abort 2 runs?');
  type('y');
  await acted({type: 'abort', run: 'p0d3cc0003'}, {type: 'abort', run: 't9a1dd0004'});
  await shows('Done for 2 of 2 runs.');
});

test.for([
  ['b', `not like this${ENTER}`, {type: 'reject', run: K7, tree: TREE, note: 'not like this'}],
  ['ja', `${DOWN}${DOWN}${ENTER}`, {type: 'answer', run: 'm1c9bb0002', text: 'SQLite'}],
  ['jjs', `use cents${ENTER}`, {type: 'steer', run: 'p0d3cc0003', text: 'use cents'}],
  [
    'Gv',
    `rename it${ctrl('o')}a.log${ENTER}`,
    {type: 'revise', run: 'c44egg0007', text: 'rename it', attachments: ['/src/shop/lib/a.log']},
  ],
  ['Gu', 'y', {type: 'sync', run: 'c44egg0007'}],
  ['GP', 'y', {type: 'publish', run: 'c44egg0007', sshAuthSock: '/run/agent'}],
  ['Gkk', '+', {type: 'priority', run: 'q5e8ee0005', priority: 3}],
  ['w', `5${ENTER}`, {type: 'workers', count: 5}],
  ['4', 'c', {type: 'check-overlap'}],
] as const)('%s acts', async ([opening, rest, action]) => {
  const {type, acted} = await openRoom();
  type(opening, rest);
  await acted(action);
});

test("a new task goes to the current folder's repository, with a pasted goal of several lines", async () => {
  const {type, acted, shows} = await openRoom();
  type('n', paste('Add tax\r\n\r\nRound it'), ctrl('j'), 'now', ENTER);
  await acted({type: 'add', task: {goal: 'Add tax\n\nRound it\nnow', repo: '/src/shop', path: '/bin', mode: 'auto'}});
  await shows('▸○ new000');
});

test('the form covers the whole request', async () => {
  const {type, acted, shows} = await openRoom();
  type('nGoal', ctrl('g'));
  await shows('Goal from the editor');
  type(TAB, ' ');
  await shows('docs · /src');
  type(DOWN);
  await shows('❯ api');
  type(ENTER);
  await shows('‹ api · /src ›');
  type(
    TAB,
    RIGHT,
    RIGHT,
    ctrl('o'),
    '-2',
    TAB,
    'v1',
    TAB,
    'big',
    TAB,
    RIGHT,
    TAB,
    RIGHT,
    TAB,
    "~/a\\ b.png '/c d'",
    ENTER,
  );
  const extras = {
    priority: -2,
    base: 'v1',
    model: 'big',
    plan: true,
    inPlace: true,
    attachments: ['/home/ann/a b.png', '/c d'],
  };
  await acted({
    type: 'add',
    task: {goal: 'Goal from the editor', repo: '/src/api', path: '/bin', mode: 'full', ...extras},
  });
});

test('neither a refusal, too long a paste nor Esc loses what was typed', async () => {
  const {type, shows, hides} = await openRoom({refusal: 'The repository is gone.'});
  type('n', ENTER);
  await shows('The goal is empty.');
  type('Keep me', ENTER);
  await shows(/Keep me[\s\S]*The repository is gone./);
  type(paste('x'.repeat(30_000)));
  await shows('That would pass 20000 characters');
  type(ESC);
  await hides('Keep me');
  type('n');
  await shows('Keep me');
});

test('a take-over holds the run, lends the terminal, and resumes even if the program fails', async () => {
  const run = vi.fn(async () => {
    expect(actions).toEqual([{type: 'hold', run: K7}]);
    throw new Error('No such shell.');
  });
  const {type, acted, actions, shows} = await openRoom({host: {run}});
  type('ts');
  await acted({type: 'hold', run: K7}, {type: 'resume', run: K7, sshAuthSock: '/run/agent'});
  await shows('No such shell.');
  expect(run).toHaveBeenCalledWith({argv: ['shell'], cwd: `/state/worktrees/${K7}`}, {pauseOnFailure: false});
});

test('copying, and opening a pull request where no browser is', async () => {
  const {type, host, shows} = await openRoom({runs: sampleRuns().slice(-1), host: {openUrl: async () => false}});
  type('yi', 'yb', 'yw', 'o');
  await shows('the address was copied');
  const copied = [
    'c44egg0007',
    'agent/c44egg0007',
    '/state/worktrees/c44egg0007',
    'https://example.test/docs/pull/212',
  ];
  expect(vi.mocked(host.copy).mock.calls.flat()).toEqual(copied);
});

test('q waits for an action that is under way, and leaves even when the board cannot be read', async () => {
  const {type, room, control, host, actions} = await openRoom();
  const {act} = control;
  control.act = action => sleep(20).then(() => act(action));
  control.board = () => Promise.reject(new Error('The disk is failing.'));
  room.service = {isOursAlone: async () => true, revive() {}, keep: async () => {}, stop: async () => {}};
  const doneAtClose = new Promise(resolve => vi.mocked(host.close).mockImplementation(() => resolve([...actions])));
  type('ayq');
  expect(await doneAtClose).toEqual([{type: 'approve', run: K7, tree: TREE}]);
});

test('f sends findings to repair, and C resumes a held run', async () => {
  const waiting = awaitingApproval(K7, 'Add a package');
  const [wait, reason] = [waiting.wait as Wait, waiting.wait?.reasons[0] as Reason];
  const finding = {...waiting, wait: {...wait, reasons: [{...reason, text: 'New dependency', subject: 'finding'}]}};
  const held = {...awaitingApproval('held000001', 'Held'), wait: {...wait, kind: 'held', reasons: []}};
  const {type, shows, acted} = await openRoom({runs: [finding, held] as RunView[]});
  await shows('f repair');
  type('fy');
  await shows(/▸▲ held00/);
  type('C');
  await acted({type: 'repair', run: K7}, {type: 'resume', run: 'held000001', sshAuthSock: '/run/agent'});
});
