import type { Catalog, Name } from '../paged/catalog.ts';
import type { Wire } from '../paged/link.ts';
import { identifier, literal } from './dialect.ts';
import { columnOf, type MssqlColumn } from './types.ts';

const CLR_TYPE = 240;
const LAST_BUILT_IN_TYPE = 255;
const PAGE_BYTES = 8192;

const quoted = ({ schema, name }: Name) => literal(`${identifier(schema)}.${identifier(name)}`);
export const idOf = (table: Name) => `OBJECT_ID(${quoted(table)})`;

const commentOn = (
  object: string,
  column: string,
) => `(SELECT CONVERT(nvarchar(max), value) FROM sys.extended_properties
  WHERE class = 1 AND major_id = ${object} AND minor_id = ${column} AND name = N'MS_Description')`;

/**
 * `system_type_id` is the built-in type under an alias, but calls a vector varbinary. Hidden columns serve graphs,
 * except a row's period.
 */
const tableColumns = (table: Name) => `
  SELECT c.name, TYPE_NAME(CASE WHEN c.system_type_id = ${CLR_TYPE} OR c.user_type_id <= ${LAST_BUILT_IN_TYPE}
      THEN c.user_type_id ELSE c.system_type_id END),
    c.max_length, c.precision, c.scale, c.is_nullable, c.collation_name, ${commentOn('c.object_id', 'c.column_id')}
  FROM sys.columns c
  WHERE c.object_id = ${idOf(table)} AND OBJECTPROPERTY(c.object_id, 'IsUserTable') = 1
    AND HAS_PERMS_BY_NAME(${quoted(table)}, 'OBJECT', 'SELECT', c.name, 'COLUMN') = 1
    AND (COALESCE(COLUMNPROPERTY(c.object_id, c.name, 'IsHidden'), 0) = 0
      OR COLUMNPROPERTY(c.object_id, c.name, 'GeneratedAlwaysType') > 0)
  ORDER BY c.column_id`;

/** For a view too: its entry in `sys.columns` goes stale when a table under it changes. */
const resultColumns = (from: string, object: string) => `
  SELECT r.name, CASE r.system_type_id WHEN ${CLR_TYPE} THEN r.user_type_name COLLATE DATABASE_DEFAULT ELSE TYPE_NAME(r.system_type_id) END,
    r.max_length, r.precision, r.scale, r.is_nullable, r.collation_name,
    ${commentOn(object, `COLUMNPROPERTY(${object}, r.name, 'ColumnId')`)}
  FROM sys.dm_exec_describe_first_result_set(${literal(`SELECT * FROM ${from}`)}, NULL, 0) r
  WHERE r.is_hidden = 0 ORDER BY r.column_ordinal`;

export const catalog: Catalog<MssqlColumn, Wire> = {
  /** A contract may name a synonym, which is not offered. */
  tables: `
    SELECT s.name, o.name, CASE WHEN s.name = COALESCE(SCHEMA_NAME(), N'dbo') THEN 1 ELSE 0 END,
      CASE WHEN o.type <> 'SN' AND o.is_ms_shipped = 0 AND o.name <> N'sysdiagrams' AND EXISTS (
        SELECT 1 FROM sys.columns c WHERE c.object_id = o.object_id
          AND HAS_PERMS_BY_NAME(QUOTENAME(s.name) + N'.' + QUOTENAME(o.name), 'OBJECT', 'SELECT', c.name, 'COLUMN') = 1
      ) THEN 1 ELSE 0 END
    FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id
    WHERE o.type IN ('U', 'V', 'SN') ORDER BY 3 DESC, 1, 2`,
  /** Unlike the management views, these need no VIEW DATABASE STATE. */
  summary: (table) => `
    SELECT CASE o.type WHEN 'U' THEN 0 ELSE 1 END, ${commentOn('o.object_id', '0')},
      (SELECT SUM(p.rows) FROM sys.partitions p WHERE p.object_id = o.object_id AND p.index_id < 2),
      (SELECT SUM(a.used_pages) * ${PAGE_BYTES} FROM sys.partitions p JOIN sys.allocation_units a ON a.container_id = p.partition_id
        WHERE p.object_id = o.object_id AND p.index_id < 2)
    FROM sys.objects o WHERE o.object_id = ${idOf(table)}`,
  indexes: (table) => `
    SELECT i.index_id, COL_NAME(k.object_id, k.column_id), CONVERT(int, i.is_unique)
    FROM sys.indexes i JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
    WHERE i.object_id = ${idOf(table)} AND k.key_ordinal > 0
      AND i.has_filter = 0 AND i.is_disabled = 0 AND i.is_hypothetical = 0
    ORDER BY i.is_primary_key DESC, i.index_id, k.key_ordinal`,
  references: (table) => `
    SELECT constraint_object_id, COL_NAME(parent_object_id, parent_column_id), OBJECT_SCHEMA_NAME(referenced_object_id),
      OBJECT_NAME(referenced_object_id), COL_NAME(referenced_object_id, referenced_column_id)
    FROM sys.foreign_key_columns WHERE parent_object_id = ${idOf(table)}
    ORDER BY constraint_object_id, constraint_column_id`,
  async columns(link, from, table) {
    const declared = table ? await link.texts(tableColumns(table)) : [];
    if (declared.length > 0) return declared.map(columnOf);
    // For a broken view or a table that may not be read, this has the server say why.
    await link.texts(`SELECT TOP (0) * FROM ${from}`);
    const found = await link.texts(resultColumns(from, table ? idOf(table) : '0'));
    if (found.length === 0) throw new Error('the server cannot tell the types of its columns');
    return found.map(columnOf);
  },
  firstRows: (count, texts, from) => `SELECT TOP (${count}) ${texts} FROM ${from}`,
};
