// Building a role's package among 2,000 documents, beside one bare Codex turn.

import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {Codex} from '@openai/codex-sdk';
import {promptFor} from '../src/context/prompt.ts';
import {openHome} from '../src/core/home.ts';
import {masker} from '../src/core/mask.ts';
import {defaultPolicy} from '../src/core/policy.ts';
import {schemaOf} from '../src/engine/roles/roles.ts';
import {baseAt} from '../src/git/base.ts';
import {initialState, PLAIN_TASK} from '../src/runs/fold/initial.ts';
import {GOAL, library, THE_ADR} from '../test/context/library.ts';
import {interleaved, timed, withShop} from './shop.mjs';

const DOCUMENTS = 2000;
const ROUNDS = 9;

export const run = () =>
  withShop(async ({repo, env, exec}) => {
    const {signal} = new AbortController();
    const scope = {
      runId: 'bench',
      home: openHome(env.HARNESS_HOME),
      repo,
      env,
      project: {},
      mask: masker([]),
      signal,
      report() {},
    };
    async function commit(files) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(repo, name)), {recursive: true});
        writeFileSync(join(repo, name), text);
      }
      const {stdout} = await exec('sh', ['-c', 'git add -A && git commit -qm Document && git rev-parse HEAD']);
      return baseAt({...scope, project: {base_branch: 'main'}}, stdout.trim());
    }

    let base = await commit(library(DOCUMENTS));
    let builds = 0;
    // Each build has a goal and a policy object of its own, as each run has, so nothing is reused but the index.
    async function build() {
      const task = {...PLAIN_TASK, goal: `${GOAL}, for order${builds++} and src/part0.js`};
      const state = {...initialState('bench', task, {seq: 0, epoch: 0, at: 0}), base, tree: base.tree};
      const {prompt} = await promptFor({...scope, policy: structuredClone(defaultPolicy)}, state, 'implementer');
      if (!prompt.includes(THE_ADR)) throw new Error('The package lacks the decision record.');
    }
    const bareTurn = () =>
      new Codex({env})
        .startThread({workingDirectory: repo, sandboxMode: 'read-only', approvalPolicy: 'never'})
        .run(GOAL, {outputSchema: schemaOf('risk-classifier')});

    const first = await timed(build);
    const [turn, indexed] = await interleaved(ROUNDS, bareTurn, build);
    base = await commit({'docs/wiki/p1.md': '# Carriers\n\nParcels go by rail.\n'});
    const changed = await timed(build);
    const row = (name, value, target) => ({
      name,
      value,
      baseline: turn,
      unit: 'ms',
      baselineName: 'a bare Codex turn',
      target,
    });
    return [
      row(`context: a package among ${DOCUMENTS} documents`, indexed, 0.1),
      row('context: after a commit that changes one', changed, null),
      row('context: the first, which indexes them', first, null),
    ];
  });
