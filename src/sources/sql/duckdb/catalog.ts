import type { TableName } from '../engine.ts';
import type { Connection } from './connection.ts';

const CATALOG = `
  WITH relations AS (
    SELECT database_name, schema_name, table_name, 'table' AS kind, comment, estimated_size FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, view_name, 'view', comment, NULL FROM duckdb_views() WHERE NOT internal
  ), declared AS (
    SELECT database_name, schema_name, table_name,
      list({required: NOT is_nullable, comment: comment} ORDER BY column_index) AS declarations
    FROM duckdb_columns() GROUP BY ALL
  ), constrained AS (
    SELECT database_name, schema_name, table_name,
      any_value(constraint_column_names) FILTER (constraint_type = 'PRIMARY KEY') AS key,
      list({fields: constraint_column_names, name: referenced_table, targetFields: referenced_column_names}
        ORDER BY constraint_index) FILTER (constraint_type = 'FOREIGN KEY') AS links
    FROM duckdb_constraints() GROUP BY ALL
  )
  SELECT schema_name AS schema, table_name AS name, schema_name = 'main' AS "inDefaultSchema",
    kind, comment, estimated_size::DOUBLE AS size, declarations, key, links
  FROM relations NATURAL LEFT JOIN declared NATURAL LEFT JOIN constrained
  WHERE database_name = current_database() ORDER BY 3 DESC, 1, 2`;

export interface Entry extends TableName {
  kind: 'table' | 'view';
  comment: string | null;
  size: number | null;
  declarations: { required: boolean; comment: string | null }[] | null;
  key: string[] | null;
  links: { fields: string[]; name: string; targetFields: string[] }[] | null;
}

/** DuckDB lists its whole catalog to answer for one table, so all that is needed of each is fetched with the list. */
export async function tablesOf(connection: Connection) {
  return (await connection.rows<Entry>(CATALOG)).map((entry) => ({ ...entry, listed: true }));
}
