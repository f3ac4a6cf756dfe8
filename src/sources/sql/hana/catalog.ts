import type { Catalog, Name } from '../paged/catalog.ts';
import type { TypedColumn } from '../paged/column.ts';
import { literal } from './dialect.ts';
import { baseOf, columnOf } from './types.ts';
import type { HanaWire } from './wire.ts';

/** The server's own schemas. A contract may still name a calculation view in _SYS_BIC. */
const IS_USERS = "SCHEMA_NAME NOT IN ('SYS', 'SYSTEM', 'SYS_DATABASES') AND LEFT(SCHEMA_NAME, 4) <> '_SYS'";

const about = ({ schema, name }: Name, kind = 'TABLE') =>
  `SCHEMA_NAME = ${literal(schema)} AND ${kind}_NAME = ${literal(name)}`;

const tables = (isOffered: string) => `
  SELECT SCHEMA_NAME, NAME, CASE WHEN SCHEMA_NAME = CURRENT_SCHEMA THEN 1 ELSE 0 END,
    CASE WHEN SCHEMA_NAME = CURRENT_SCHEMA OR (${isOffered}) THEN 1 ELSE 0 END, NULL, NULL
  FROM (
    SELECT SCHEMA_NAME, TABLE_NAME AS NAME FROM SYS.TABLES WHERE IS_TEMPORARY = 'FALSE' AND IS_USER_DEFINED_TYPE = 'FALSE'
    UNION ALL
    SELECT SCHEMA_NAME, VIEW_NAME FROM SYS.VIEWS
  ) das_tables
  UNION ALL
  SELECT SCHEMA_NAME, SYNONYM_NAME, 1, 1, OBJECT_SCHEMA, OBJECT_NAME FROM SYS.SYNONYMS WHERE SCHEMA_NAME = CURRENT_SCHEMA
  ORDER BY 3 DESC, 1, 2`;

const declarations = (table: Name) =>
  `${['TABLE', 'VIEW']
    .map(
      (kind) => `SELECT COLUMN_NAME, DATA_TYPE_NAME, LENGTH, SCALE, IS_NULLABLE, COMMENTS, POSITION
        FROM SYS.${kind}_COLUMNS WHERE ${about(table, kind)}`,
    )
    .join(' UNION ALL ')} ORDER BY 7`;

/** With a schema in the URL, only that one is offered. */
export const catalogOf = (schema?: string): Catalog<TypedColumn, HanaWire> => ({
  tables: tables(schema ? '1 = 0' : IS_USERS),
  /** TABLE_SIZE is of compressed columns, and says little of what a read brings. */
  summary: (table) => `
    SELECT 0, COMMENTS, (SELECT MAX(RECORD_COUNT) FROM SYS.M_TABLES WHERE ${about(table)} AND RECORD_COUNT >= 0)
    FROM SYS.TABLES WHERE ${about(table)}
    UNION ALL
    SELECT 1, COMMENTS, NULL FROM SYS.VIEWS WHERE ${about(table, 'VIEW')}`,
  indexes: (table) => `
    SELECT ' ', COLUMN_NAME, 1, 0, POSITION FROM SYS.CONSTRAINTS WHERE ${about(table)} AND IS_PRIMARY_KEY = 'TRUE'
    UNION ALL
    SELECT INDEX_NAME, COLUMN_NAME, CASE WHEN "CONSTRAINT" LIKE '%UNIQUE' THEN 1 ELSE 0 END, 1, POSITION
    FROM SYS.INDEX_COLUMNS WHERE ${about(table)}
    ORDER BY 4, 1, 5`,
  references: (table) => `
    SELECT CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_SCHEMA_NAME, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME
    FROM SYS.REFERENTIAL_CONSTRAINTS WHERE ${about(table)} ORDER BY CONSTRAINT_NAME, POSITION`,
  async columns(link, from, table) {
    const declared = table ? await link.texts(declarations(table)) : [];
    if (declared.length > 0) return declared.map(columnOf);
    const results = await link.wait((wire) => wire.results(`SELECT * FROM ${from} WHERE 1 = 0`));
    return results.map((result) =>
      columnOf([result.columnDisplayName, baseOf(result), String(result.length), String(result.fraction)]),
    );
  },
  firstRows: (count, texts, from) => `SELECT ${texts} FROM ${from} LIMIT ${count}`,
});
