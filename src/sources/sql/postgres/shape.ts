import type { Relation, Shape, SqlColumn } from '../engine.ts';
import { type CatalogColumn, catalog, names } from './catalog.ts';
import type { Connection } from './connection.ts';

const ORDERS: Record<string, SqlColumn['order']> = {
  int2: 'integer',
  int4: 'integer',
  int8: 'integer',
  numeric: 'decimal',
  date: 'date',
  timestamp: 'timestamp',
  timestamptz: 'instant',
  text: 'text',
  varchar: 'text',
  bpchar: 'text',
  uuid: 'text',
};

/**
 * With partitions and heirs. The last count of rows is scaled to the present size, as the planner does it. A table
 * that was never counted has its live rows in the statistics, or else is taken to have rows of 200 bytes.
 */
const SIZE = `
  WITH RECURSIVE family AS (SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = oid)
  SELECT round(sum(CASE WHEN reltuples > 0 AND relpages > 0 THEN reltuples::float8 / relpages * size / current_setting('block_size')::int
      ELSE coalesce(nullif(pg_stat_get_live_tuples(oid), 0), size / 200) END))::float8 AS rows,
    sum(pg_table_size(oid))::float8 AS bytes, bool_or(relkind IN ('v', 'f')) AS "isComputed",
    coalesce((SELECT ${names('conrelid', 'conkey')} FROM pg_constraint WHERE conrelid = $1::regclass AND contype = 'p'), '{}') AS key
  FROM family JOIN pg_class USING (oid), pg_relation_size(oid) AS size`;

type Size = Omit<Shape, 'columns'> & { isComputed: boolean };

export async function shapeOf(connection: Connection, { from, table }: Relation): Promise<Shape<CatalogColumn>> {
  const { columns, queryColumns } = catalog(connection);
  const found = await (table ? columns(from) : queryColumns(from));
  const [size] = table ? await connection.rows<Size>(SIZE, [from]) : [];
  return {
    columns: found.map((column) => ({ ...column, order: column.dimensions ? undefined : ORDERS[column.base] })),
    ...(size?.isComputed === false ? size : { key: [], rows: await plannedRows(connection, from) }),
  };
}

async function plannedRows(connection: Connection, from: string): Promise<number | undefined> {
  const { rows } = await connection.query(`EXPLAIN (FORMAT JSON) SELECT FROM ${from}`);
  return rows[0]?.['QUERY PLAN'][0].Plan['Plan Rows'];
}
