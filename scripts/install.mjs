// Installs the dependencies, unless they are all there and SQLite was built for this Node.
import {execFileSync, spawnSync} from 'node:child_process';

const works = (file, ...args) => spawnSync(file, args, {stdio: 'ignore'}).status === 0;

if (!works('npm', 'ls', '--include=dev') || !works(process.execPath, '-e', 'require("better-sqlite3")(":memory:")')) {
  const env = {...process.env, HARNESS_INSTALLING: '1'};
  execFileSync('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], {stdio: 'inherit', env});
}
