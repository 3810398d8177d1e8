import type {Written} from '../../control/new-file.js';
import {table} from './table.js';

export const writtenText = ({written, kept}: Written): string =>
  table([...written.map(path => ['  wrote', path]), ...kept.map(({path, why}) => ['  skipped', `${path}: ${why}`])]);
