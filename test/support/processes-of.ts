import {execFileSync} from 'node:child_process';

/** The live processes whose command line holds a text, such as a test's own folder. */
export const processesOf = (text: string): string[] =>
  execFileSync('ps', ['-axww', '-o', 'pid=,stat=,args='], {maxBuffer: 2 ** 26})
    .toString()
    .split('\n')
    .filter(line => line.includes(text) && !/^\s*\d+ Z/.test(line));
