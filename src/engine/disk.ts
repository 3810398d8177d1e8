import {rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Home} from '../core/home.js';

/** Throws the system's own error when the home cannot take another megabyte. */
export function probeDisk(home: Home): void {
  const path = join(home.dir, `probe.${process.pid}.tmp`);
  try {
    writeFileSync(path, Buffer.alloc(2 ** 20));
  } finally {
    rmSync(path, {force: true});
  }
}
