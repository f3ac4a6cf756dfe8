import { identifier, literal } from '../../../model/sql.ts';
import type { Catalog, Name } from '../paged/catalog.ts';
import type { TypedColumn } from '../paged/column.ts';
import { columnOf } from './types.ts';
import type { OracleWire } from './wire.ts';

const CURRENT_SCHEMA = "SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')";

const about = (alias: string, { schema, name }: Name, owner = 'owner') =>
  `${alias}.${owner} = ${literal(schema)} AND ${alias}.table_name = ${literal(name)}`;

/** Left out are the parts of other objects: nested tables, overflow segments, text indexes and view logs. */
const tables = (isOffered: string) => `
  SELECT t.owner, t.name, CASE WHEN t.owner = ${CURRENT_SCHEMA} THEN 1 ELSE 0 END, CASE WHEN ${isOffered} THEN 1 ELSE 0 END, NULL, NULL
  FROM (
    SELECT owner, table_name AS name FROM all_tables
    WHERE nested = 'NO' AND secondary = 'N' AND temporary = 'N' AND dropped = 'NO' AND iot_name IS NULL
      AND SUBSTR(table_name, 1, 6) NOT IN ('MLOG$_', 'RUPD$_')
    UNION ALL
    SELECT owner, view_name FROM all_views
  ) t JOIN all_users u ON u.username = t.owner
  WHERE u.oracle_maintained = 'N' OR t.owner = ${CURRENT_SCHEMA}
  UNION ALL
  SELECT owner, synonym_name, 1, CASE WHEN db_link IS NULL THEN 1 ELSE 0 END,
    CASE WHEN db_link IS NULL THEN table_owner END, table_name
  FROM all_synonyms WHERE owner = ${CURRENT_SCHEMA}
  ORDER BY 3 DESC, 1, 2`;

/** With the invisible columns that `*` leaves out, and without the parts of objects and statistics, which are hidden too. */
const declarations = (table: Name) => `
  SELECT c.column_name, c.char_length, m.comments
  FROM all_tab_cols c LEFT JOIN all_col_comments m
    ON m.owner = c.owner AND m.table_name = c.table_name AND m.column_name = c.column_name
  WHERE ${about('c', table)} AND (c.hidden_column = 'NO' OR (c.user_generated = 'YES' AND SUBSTR(c.column_name, 1, 4) <> 'SYS_'))
  ORDER BY c.column_id, c.internal_column_id`;

/** With a schema in the URL, only that one is offered. */
export const catalogOf = (schema?: string): Catalog<TypedColumn, OracleWire> => ({
  tables: tables(schema ? `t.owner = ${CURRENT_SCHEMA}` : '1 = 1'),
  summary: (table) => `
    SELECT 0, (SELECT MAX(m.comments) FROM all_tab_comments m WHERE ${about('m', table)}), t.num_rows, t.num_rows * t.avg_row_len
    FROM all_tables t WHERE ${about('t', table)}
    UNION ALL
    SELECT 1, m.comments, NULL, NULL FROM all_tab_comments m WHERE ${about('m', table)} AND m.table_type = 'VIEW'`,
  /** A primary key may rest on an index that is wider, or not unique. */
  indexes: (table) => `
    SELECT ' ', c.column_name, 1, 0, c.position
    FROM all_constraints k JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
    WHERE ${about('k', table)} AND k.constraint_type = 'P' AND k.status = 'ENABLED' AND k.validated = 'VALIDATED'
    UNION ALL
    SELECT i.owner || '.' || i.index_name, c.column_name, CASE i.uniqueness WHEN 'UNIQUE' THEN 1 ELSE 0 END, 1, c.column_position
    FROM all_indexes i JOIN all_ind_columns c ON c.index_owner = i.owner AND c.index_name = i.index_name
    WHERE ${about('i', table, 'table_owner')} AND i.index_type IN ('NORMAL', 'IOT - TOP') AND i.status <> 'UNUSABLE'
    ORDER BY 4, 1, 5`,
  references: (table) => `
    SELECT k.constraint_name, c.column_name, r.owner, r.table_name, r.column_name
    FROM all_constraints k
      JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
      JOIN all_cons_columns r ON r.owner = k.r_owner AND r.constraint_name = k.r_constraint_name AND r.position = c.position
    WHERE ${about('k', table)} AND k.constraint_type = 'R'
    ORDER BY k.constraint_name, c.position`,
  /** Types come from the statement, which a query and a table behind a database link have too. */
  async columns(link, from, table) {
    const declared = table ? await link.texts(declarations(table)) : [];
    const selected = declared.map(([name]) => identifier(name ?? '')).join(', ') || '*';
    const results = await link.wait((wire) => wire.results(`SELECT ${selected} FROM ${from} WHERE 1 = 0`));
    return results.map((result, index) => {
      const [, length, description] = declared[index] ?? [];
      return columnOf(result, Number(length), description ?? undefined);
    });
  },
  firstRows: (count, texts, from) => `SELECT ${texts} FROM ${from} WHERE ROWNUM <= ${count}`,
});
