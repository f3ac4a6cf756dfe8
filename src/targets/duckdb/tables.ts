import { identifier, literal } from '../../model/sql.ts';
import type { Engine, TableName, Tables } from '../../model/warehouse.ts';

const entry = (schema: string, name: string) => JSON.stringify([schema, name]).toLowerCase();

/** The last two parts of a name that `qualify` gave. */
export function unqualified(table: string): TableName {
  const parts = [...table.matchAll(/"((?:[^"]|"")*)"/g)].map(([, part = '']) => part.replaceAll('""', '"'));
  return { schema: parts.at(-2) ?? '', table: parts.at(-1) ?? '' };
}

/** For a catalog whose tables SQL itself can write. */
export function nativeTables({ run, rows, qualify, transaction }: Engine, catalog: string): Tables {
  const listObjects = async (where = 'true') => {
    const objects = await rows<TableName & { kind: string }>(`
      SELECT schema_name AS schema, table_name AS table, kind FROM (
        SELECT database_name, schema_name, table_name, 'table' AS kind FROM duckdb_tables()
        UNION ALL SELECT database_name, schema_name, view_name, 'view' FROM duckdb_views() WHERE NOT internal)
      WHERE database_name = ${literal(catalog)} AND ${where}`);
    return new Map(objects.map(({ schema, table, kind }) => [entry(schema, table), kind]));
  };
  /** Listing the catalog takes as long as it is large. */
  let listed: Map<string, string> | undefined;

  return {
    async createTable({ schema, table, columns, views = {} }) {
      const definitions = columns.map(({ name, type }) => `${identifier(name)} ${type}`);
      await run(`CREATE SCHEMA IF NOT EXISTS ${qualify(schema)}`);
      // No PRIMARY KEY: its index cannot spill to disk.
      await run(`CREATE OR REPLACE TABLE ${qualify(schema, table)} (\n  ${definitions.join(',\n  ')}\n)`);
      for (const [suffix, query] of Object.entries(views))
        await run(`CREATE OR REPLACE VIEW ${qualify(schema, table + suffix)} AS ${query}`);
    },
    async dropTable({ schema, table }, suffixes = []) {
      for (const suffix of suffixes) await run(`DROP VIEW IF EXISTS ${qualify(schema, table + suffix)}`);
      await run(`DROP TABLE IF EXISTS ${qualify(schema, table)}`);
    },
    async countObjects({ schema, table }, suffixes, expected) {
      const count = () => ['', ...suffixes].filter((suffix) => listed?.has(entry(schema, table + suffix))).length;
      if (!listed || count() !== expected) listed = await listObjects();
      return count();
    },
    append: (table, query) => run(`INSERT INTO ${table} ${query}`),
    deleteRows: (table, condition) => run(`DELETE FROM ${table} WHERE ${condition}`),
    saveQuery: ({ schema, table }, query, as) =>
      transaction(async () => {
        const kind = (await listObjects(`lower(table_name) = lower(${literal(table)})`)).get(entry(schema, table));
        if (kind && kind !== as) await run(`DROP ${kind} ${qualify(schema, table)}`);
        await run(`CREATE SCHEMA IF NOT EXISTS ${qualify(schema)}`);
        await run(`CREATE OR REPLACE ${as} ${qualify(schema, table)} AS ${query}`);
      }),
    withResource: (_, work) => work(),
  };
}
