import type {Home} from '../core/home.js';
import {connect, type GitHub} from './client.js';
import type {Location} from './locate.js';
import {isSameAddress} from './site.js';

/** A checkout's GitHub, with its repositories under their present names. */
export type Forge = {
  readonly github: GitHub;
  /** Where branches go. */
  readonly headRepo: string;
  /** Where issues and pull requests are. */
  readonly baseRepo: string;
  readonly defaultBranch: string;
};

type RepoBody = {full_name: string; default_branch: string; parent?: {full_name: string}};

export async function openForge(
  home: Home,
  {site, login, push, upstreams}: Location,
  signal?: AbortSignal,
): Promise<Forge> {
  const github = connect({home, site, signal}, login, push.repo);
  const {headRepo, parent, defaultBranch} = await github.get(`/repos/${push.repo}`, (body: RepoBody) => ({
    headRepo: body.full_name,
    parent: body.parent?.full_name,
    defaultBranch: body.default_branch,
  }));
  // Many forks are projects of their own, so the parent counts only when the checkout has it as a remote.
  const isFork = parent && upstreams.some(upstream => isSameAddress(upstream, {host: site.host, repo: parent}));
  return {github, headRepo, baseRepo: isFork ? parent : headRepo, defaultBranch};
}
