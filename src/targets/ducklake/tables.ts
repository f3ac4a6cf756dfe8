import { messageOf } from '../../model/problem.ts';
import { identifier } from '../../model/sql.ts';
import type { Engine, Tables } from '../../model/warehouse.ts';
import { columnsForLake, describe, retyped } from '../duckdb/describe.ts';
import { nativeTables, unqualified } from '../duckdb/tables.ts';
import { CATALOG } from './attach.ts';

const MOST_TRIES = 8;

/** DuckLake would store these with a loss, or not at all. */
const LOSSY = String.raw`u?hugeint|time with time zone|time_ns|interval|bit|bignum|enum\((?:'(?:[^']|'')*',? ?)*\)`;

const asStored = (type: string) => retyped(type, LOSSY, 'varchar');

/** A table with such a column is a view, over its twin in this schema, which holds the column as text. */
const twinSchema = (schema: string) => `${schema}__text`;

export function lakeTables(engine: Engine): Tables {
  const { run, rows, qualify, objection } = engine;
  const native = nativeTables(engine, CATALOG);
  const twinOf = async (name: string) => {
    const { schema, table } = unqualified(name);
    const twin = qualify(twinSchema(schema), table);
    return (await objection(`FROM ${twin}`)) ? undefined : twin;
  };
  const dropTwin = async (name: string) => {
    const twin = await twinOf(name);
    if (twin) await run(`DROP VIEW IF EXISTS ${name}; DROP TABLE ${twin}`);
  };

  return {
    ...native,
    async createTable(definition) {
      const { schema, table, columns } = definition;
      await dropTwin(qualify(schema, table));
      if (columns.every(({ type }) => asStored(type) === type)) return native.createTable(definition);
      const stored = columns.map(({ name, type }) => ({ name, type: asStored(type) }));
      await native.createTable({ schema: twinSchema(schema), table, columns: stored });
      const typed = columns.map(({ name, type }) => `${identifier(name)}::${type} AS ${identifier(name)}`);
      await native.saveQuery(
        definition,
        `SELECT ${typed} FROM ${identifier(twinSchema(schema))}.${identifier(table)}`,
        'view',
      );
      for (const [suffix, query] of Object.entries(definition.views ?? {}))
        await run(`CREATE OR REPLACE VIEW ${qualify(schema, table + suffix)} AS ${query}`);
    },
    async dropTable(name, suffixes) {
      await dropTwin(qualify(name.schema, name.table));
      await native.dropTable(name, suffixes);
    },
    append: async (table, query) => native.append((await twinOf(table)) ?? table, query),
    /** The table is made anew: a DELETE would leave the rows' values in the catalog, as the table's bounds. */
    async deleteRows(table, condition) {
      const [found] = await rows(`SELECT count(*) AS rows FROM ${table} WHERE ${condition}`);
      if (found?.rows === '0') return 0;
      const stored = (await twinOf(table)) ?? table;
      const columns = (await describe(engine, stored)).map(
        ({ name, type }) => `${identifier(name)}::${type} AS ${identifier(name)}`,
      );
      await run(
        `CREATE OR REPLACE TABLE ${stored} AS SELECT ${columns} FROM (FROM ${table} WHERE (${condition}\n) IS NOT TRUE)`,
      );
      return Number(found?.rows);
    },
    async saveQuery(name, query, as) {
      if (as === 'view') return native.saveQuery(name, query, as);
      const columns = await columnsForLake(engine, query);
      const stored = columns.map(({ name, type }, index) => `#${index + 1}::${asStored(type)} AS ${identifier(name)}`);
      return native.saveQuery(name, `SELECT ${stored} FROM (${query}\n)`, as);
    },
    /** Machines that promote different resources share the ledger's tables. */
    async withResource(_, work) {
      for (let tries = 1; ; tries++) {
        try {
          return await work();
        } catch (error) {
          const cause = error instanceof Error ? error.cause : undefined;
          if (tries === MOST_TRIES || !/Transaction conflict/i.test(messageOf(cause))) throw error;
        }
      }
    },
  };
}
