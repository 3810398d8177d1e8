// npm runs this to pack, and to install from a git URL. In a global install it gives us no tools, so we fetch our own.
import {execFileSync, spawnSync} from 'node:child_process';

const env = {...process.env, npm_config_global: 'false', npm_config_dry_run: 'false', npm_config_prefix: process.cwd()};
// Standard output stays clean, because `npm pack` prints the tarball's name there.
const npm = (...args) => execFileSync('npm', args, {env, stdio: ['ignore', 2, 2]});

if (!process.env.HARNESS_INSTALLING) {
  const isInstalled = spawnSync('npm', ['ls', '--include=dev'], {env, stdio: 'ignore'}).status === 0;
  if (!isInstalled) npm('install', '--include=dev', '--ignore-scripts', '--no-save', '--no-audit', '--no-fund');
  npm('run', '--silent', 'build');
}
