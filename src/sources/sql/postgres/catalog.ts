import type { SqlColumn, TableName } from '../engine.ts';
import type { Connection } from './connection.ts';

/** A partition is read through its parent, so it is not offered, though a contract may name it. */
const TABLES = `
  SELECT n.nspname AS schema, c.relname AS name, n.nspname = coalesce(current_schema(), 'public') AS "inDefaultSchema",
    NOT c.relispartition AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
      AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e') AS listed
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  ORDER BY 3 DESC, 1, 2`;

/** OFFSET makes it a lookup. A join would scan all types, and an ERP has two for each of its tables. */
const TYPE = 'LATERAL (SELECT * FROM pg_type WHERE oid = step.type OFFSET 0) t';

/** Follows domains and arrays down to the base type, for the columns in `a`. */
const columnsOf = (attributes: string) => `
  WITH RECURSIVE a AS (${attributes}), step AS (
    SELECT attnum, atttypid AS type, atttypmod AS modifier, attnotnull AS required, 0 AS dimensions, 0 AS depth FROM a
    UNION ALL
    SELECT attnum, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END, greatest(modifier, t.typtypmod),
      required OR (t.typnotnull AND dimensions = 0), dimensions + (t.typtype <> 'd')::int, depth + 1
    FROM step, ${TYPE}
    WHERE t.typtype = 'd' OR t.typoutput = 'array_out'::regproc
  )
  SELECT DISTINCT ON (a.attnum) a.attname AS name, step.modifier, step.required,
    CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname ELSE '' END AS base,
    CASE WHEN step.dimensions > 0 THEN greatest(step.dimensions, a.attndims) ELSE 0 END AS dimensions,
    format_type(a.atttypid, a.atttypmod) AS declared, col_description(a.attrelid, a.attnum) AS description,
    EXISTS (SELECT FROM pg_index WHERE indrelid = a.attrelid AND indkey[0] = a.attnum AND indisvalid AND indpred IS NULL
      AND pg_index_column_has_property(indexrelid, 1, 'orderable') IS NOT FALSE) AS indexed,
    ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) AS labels
  FROM step JOIN a ON a.attnum = step.attnum, ${TYPE}
  ORDER BY a.attnum, step.depth DESC`;

const TABLE_COLUMNS = columnsOf(`
  SELECT attrelid, attnum, attname, atttypid, atttypmod, attnotnull, attndims FROM pg_attribute
  WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')`);

const QUERY_COLUMNS = columnsOf(`
  SELECT 0::oid AS attrelid, attnum::int, attname, atttypid, atttypmod, false AS attnotnull, 0 AS attndims
  FROM unnest($1::text[], $2::oid[], $3::int[]) WITH ORDINALITY AS u(attname, atttypid, atttypmod, attnum)`);

const RELATION = `
  SELECT relkind IN ('v', 'm') AS "isView", relispopulated AS "isFilled",
    relkind = 'r' AND relhassubclass AS "isInherited", obj_description(oid, 'pg_class') AS description,
    nullif(reltuples, -1)::float8 AS rows, pg_table_size(oid)::float8 AS bytes
  FROM pg_class WHERE oid = $1::regclass`;

export const names = (table: string, numbers: string) => `ARRAY(
    SELECT attname::text FROM unnest(${numbers}) WITH ORDINALITY AS u(number, position)
    JOIN pg_attribute ON attrelid = ${table} AND attnum = number ORDER BY position)`;

const CONSTRAINTS = `
  SELECT k.contype = 'p' AS "isKey", ${names('k.conrelid', 'k.conkey')} AS fields,
    n.nspname AS schema, c.relname AS name, ${names('k.confrelid', 'k.confkey')} AS "targetFields"
  FROM pg_constraint k LEFT JOIN pg_class c ON c.oid = k.confrelid LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE k.conrelid = $1::regclass AND k.contype IN ('p', 'f') AND c.relispartition IS NOT TRUE
  ORDER BY k.conkey, k.conname`;

export interface CatalogColumn extends SqlColumn {
  /** The built-in type under any domain or array; empty for a user's own type. */
  base: string;
  modifier: number;
  dimensions: number;
  description: string | null;
  labels: string[];
}

interface Relation {
  isView: boolean;
  /** False for a materialized view that was never refreshed. */
  isFilled: boolean;
  /** Its rows then include those of its heirs, which its primary key does not bind. */
  isInherited: boolean;
  description: string | null;
  rows: number | null;
  bytes: number;
}

interface Constraint {
  isKey: boolean;
  fields: string[];
  schema: string;
  name: string;
  targetFields: string[];
}

export function catalog(connection: Connection) {
  return {
    tables: () => connection.rows<TableName & { listed: boolean }>(TABLES),
    columns: (table: string) => connection.rows<CatalogColumn>(TABLE_COLUMNS, [table]),
    async queryColumns(from: string) {
      const { fields } = await connection.query(`SELECT * FROM ${from} LIMIT 0`);
      const lists = (['name', 'dataTypeID', 'dataTypeModifier'] as const).map((fact) =>
        fields.map((field) => field[fact]),
      );
      return connection.rows<CatalogColumn>(QUERY_COLUMNS, lists);
    },
    relation: async (table: string) => (await connection.rows<Relation>(RELATION, [table]))[0],
    constraints: (table: string) => connection.rows<Constraint>(CONSTRAINTS, [table]),
  };
}
