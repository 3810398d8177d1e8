import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import type {Store} from '../engine/store.js';
import {spawn} from '../sandbox/spawn.js';
import {type Reclaimed, reclaim} from '../service/chores/reclaim.js';

export type GcReport = {
  readonly dryRun: boolean;
  readonly workspaces: readonly Reclaimed[];
  readonly disk: Readonly<Record<string, number>>;
};

/** Bytes by folder of the home. */
export async function diskUse({home, env}: Store): Promise<Record<string, number>> {
  const folders = readdirSync(home.dir, {withFileTypes: true}).filter(entry => entry.isDirectory());
  const {stdout} = await spawn({
    argv: ['du', '-sk', ...folders.map(({name}) => join('.', name))],
    cwd: home.dir,
    env: {PATH: env.PATH},
  });
  const rows = [...stdout.toString().matchAll(/^(\d+)\s+(.+)$/gm)];
  return Object.fromEntries(rows.map(([, kilobytes, name]) => [name, Number(kilobytes) * 1024]));
}

export async function gc(store: Store, {dryRun = false}: {dryRun?: boolean}): Promise<GcReport> {
  const workspaces = await reclaim(store, () => true, dryRun);
  return {dryRun, workspaces, disk: await diskUse(store)};
}
