import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { failure } from '../model/problem.ts';
import type { Query } from './sql/tree.ts';

/** Not the target's connection: the shape of a tree follows the storage version of the database that is asked. */
let parser: Promise<DuckDBConnection> | undefined;

export async function treeOf(query: string): Promise<Query> {
  parser ??= DuckDBInstance.create(':memory:', { threads: '1' }).then((instance) => instance.connect());
  const serialize = 'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)::VARCHAR';
  const answer = await (await parser).runAndReadAll(serialize, [query]);
  const { statements: [first] = [], error_message: message } = JSON.parse(String(answer.value(0, 0)));
  if (first) return first.node;
  throw failure('bug', `a statement for Spark is no query: ${message}`);
}
