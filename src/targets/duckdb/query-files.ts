import { READING_NODES, TABLE_FUNCTIONS } from '../../model/reading-sql.ts';
import { exactPath, literal, literals } from '../../model/sql.ts';
import type { OnRows, QueryResult } from '../../model/warehouse.ts';
import type { Database } from './database.ts';
import { answer, onlyReads } from './query.ts';

const EXPLAIN = /^\s*EXPLAIN\s+(ANALY[SZ]E\b|\(\s*(FORMAT|ANALY[SZ]E)\b[^)]*\))?/i;
const CATALOG_FUNCTIONS = ['pragma_\\w+', 'duckdb_(tables|views|columns|schemas|types|functions|keywords)'];
const READING_FUNCTION = [...TABLE_FUNCTIONS, ...CATALOG_FUNCTIONS].join('|');

/**
 * Runs a user's query where tables are files. Those must stay open to it, and DuckDB cannot allow a file for reading
 * alone, so the query's syntax tree is checked too.
 */
export async function queryBesideFiles(
  database: Database,
  sql: string,
  place: string,
  {
    paths = [],
    folders = [],
    fetch,
    onRows,
  }: { paths?: string[]; folders?: string[]; fetch?(): Promise<void>; onRows?: OnRows },
): Promise<QueryResult> {
  const { connection, guard } = database;
  const objections = await guard(async () => {
    await connection.run(`
      SET allowed_paths = [${paths.flatMap((path) => [literal(path), exactPath(path)])}]; SET allowed_directories = [${literals(folders)}];
      SET autoload_known_extensions = false; SET enable_external_access = false; SET lock_configuration = true`);
    return connection.runAndReadAll(`
      SELECT 1 FROM (SELECT key, path, value ->> '$' AS text FROM json_tree(json_serialize_sql(${literal(sql.replace(EXPLAIN, ''))})))
      WHERE (key = 'error' AND path = '$' AND text = 'true')
        OR (key = 'type' AND text LIKE '%_NODE' AND text NOT IN (${literals(READING_NODES)}))
        OR (key = 'function_name' AND path LIKE '%.function' AND NOT regexp_full_match(lower(text), '${READING_FUNCTION}'))`);
  });
  return answer(database, sql, place, onRows, async () => {
    if (objections.currentRowCount > 0) throw onlyReads();
    await fetch?.();
  });
}
