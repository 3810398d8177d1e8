import {createRequire} from 'node:module';
import type Sqlite from 'better-sqlite3';

// `require` spares every command the cost of Node scanning a CommonJS package for its exports.
export const Database: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
export type Database = Sqlite.Database;
