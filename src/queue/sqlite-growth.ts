import type {Growth, Mark} from './queue.js';
import type {Sql} from './sqlite-file.js';

export function growthSince(sql: Sql, since: Mark | undefined): {mark: Mark; grown: Growth[] | null} {
  const mark = sql('SELECT id AS series, coalesce((SELECT max(seq) FROM growth), 0) AS seq FROM series').get() as Mark;
  if (since?.series !== mark.series) return {mark, grown: null};
  const rows = sql(
    `SELECT run AS id, min(start) AS start, max(end) AS end, count(*) AS times FROM growth
     WHERE seq > ? AND seq <= ? GROUP BY run ORDER BY min(seq)`,
  ).all(since.seq, mark.seq) as (Growth & {times: number})[];
  const isWhole = rows.reduce((sum, {times}) => sum + times, 0) === mark.seq - since.seq;
  return {mark, grown: isWhole ? rows.map(({id, start, end}) => ({id, start, end})) : null};
}
