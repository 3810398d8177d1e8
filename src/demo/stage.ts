import {mkdirSync, mkdtempSync, realpathSync, writeFileSync} from 'node:fs';
import {rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import {delimiter, dirname, join} from 'node:path';
import {openControl} from '../control/control.js';
import {init} from '../control/init/init.js';
import {stopService} from '../control/service-process.js';
import {type Home, openHome} from '../core/home.js';
import {git} from '../git/git.js';
import {SAMPLE} from './sample.js';
import {startScriptedModel, writeCodexHome} from './scripted-model.js';
import {STORY, storyteller} from './story.js';

export type Stage = {readonly home: Home; readonly env: NodeJS.ProcessEnv; readonly strike: () => Promise<void>};

function write(path: string, text: string): void {
  mkdirSync(dirname(path), {recursive: true});
  writeFileSync(path, text);
}

/** A throwaway home, repository and scripted model, with the story's tasks queued. None of it sees the user's accounts. */
export async function setStage(paceMs: number): Promise<Stage> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'harness-demo-')));
  const [repo, user] = [join(root, 'shop'), join(root, 'user')];
  const model = await startScriptedModel(storyteller(paceMs), {record: false});
  const home = openHome(join(root, 'state'));
  const path = [dirname(process.execPath), process.env.PATH].join(delimiter);
  const {TERM, LANG, SHELL, EDITOR, USER} = process.env;
  const env = {
    TERM,
    LANG,
    SHELL,
    EDITOR,
    USER,
    PATH: path,
    HOME: user,
    HARNESS_HOME: home.dir,
    CODEX_HOME: join(user, '.codex'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
  async function strike(): Promise<void> {
    await stopService(home, {wait: true});
    await model.close();
    await rm(root, {recursive: true, force: true, maxRetries: 5});
  }
  try {
    writeCodexHome(env.CODEX_HOME, model.url);
    write(join(user, '.gitconfig'), '[user]\nname = harness demo\nemail = demo@example.com\n');
    write(join(home.policies, 'service.yaml'), 'drain_timeout: 0s\n');
    for (const [name, text] of Object.entries(SAMPLE)) write(join(repo, name), text);
    for (const args of [
      ['init', '-q', '-b', 'main'],
      ['add', '-A'],
      ['commit', '-q', '-m', 'Open the shop'],
    ])
      await git({repo, env}, args);
    const control = openControl({home, env});
    await init(control.store, repo);
    for (const goal of Object.keys(STORY)) await control.act({type: 'add', task: {goal, repo, path}});
    await control.close();
  } catch (error) {
    await strike();
    throw error;
  }
  return {home, env, strike};
}
