import {chmodSync, mkdirSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {openHome} from '../../src/core/home.js';
import {makeWorld} from '../support/world.js';

test('a new home and an empty folder become private, and a folder that is in use is left alone', () => {
  const {root} = makeWorld();
  mkdirSync(join(root, 'empty'));
  mkdirSync(join(root, 'used/other'), {recursive: true});
  for (const name of ['empty', 'used']) chmodSync(join(root, name), 0o755);

  const modes = ['new', 'empty', 'used'].map(name => statSync(openHome(join(root, name)).dir).mode & 0o777);

  expect(modes).toEqual([0o700, 0o700, 0o755]);
});
