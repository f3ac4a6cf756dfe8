import { VIEW_SUFFIXES } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import { identifier } from '../../model/sql.ts';
import type { Engine, Tables } from '../../model/warehouse.ts';
import { columnsForLake } from '../duckdb/describe.ts';
import { MEMORY } from '../duckdb/in-memory.ts';
import { nativeTables, unqualified } from '../duckdb/tables.ts';
import { readRows } from './format/data-files.ts';
import { LEDGER } from './lake.ts';
import { OWNER } from './resource.ts';
import type { Session } from './session.ts';
import { KEY } from './views.ts';

/** The changes to a lake's tables. They stay drafts until `engine`'s transaction commits them. */
export function lakeTables(engine: Engine, session: () => Session): Omit<Tables, 'withResource'> {
  const { transaction } = engine;
  const scratch = nativeTables(engine, MEMORY);
  const tableAt = (name: string) => session().lake.table(unqualified(name));

  const createTable: Tables['createTable'] = ({ columns, key, ...name }) =>
    transaction(async () => {
      const { lake, resource } = session();
      const properties = { ...(resource && { [OWNER]: resource.id }), ...(key && { [KEY]: JSON.stringify(key) }) };
      (await lake.table(name)).define(columns, properties);
    });
  const append: Tables['append'] = (name, query) =>
    transaction(async () => {
      await session().showFor(query);
      return (await tableAt(name)).append(query);
    });

  return {
    createTable,
    append,
    dropTable: (name) =>
      transaction(async () => {
        (await session().lake.table(name)).draft = undefined;
      }),
    async countObjects(name, suffixes, expected) {
      if (name.schema === LEDGER) return scratch.countObjects(name, suffixes, expected);
      const table = await session().lake.table(name);
      const { draft } = table;
      const ending = VIEW_SUFFIXES.find((suffix) => name.table.toLowerCase().endsWith(suffix));
      if (!draft && ending) {
        const versions = await session().lake.table({ ...name, table: name.table.slice(0, -ending.length) });
        if (versions.draft?.properties[KEY]) return 1;
      }
      if (!draft) return Number(await table.isOccupied());
      // A table that lacks rows is one to build anew, just as one that lacks a view.
      return 1 + (draft.properties[KEY] && !draft.isLacking ? suffixes.length : 0);
    },
    deleteRows: (name, condition) =>
      transaction(async () => {
        const table = await tableAt(name);
        let deleted = 0;
        for (const file of table.draft?.files ?? []) {
          const rows = readRows(table.columns, await session().files.of(table, [file]), true);
          const from = `FROM (${rows}) AS ${identifier(unqualified(name).table)}`;
          const [found] = await engine.rows(`SELECT count(*) AS rows ${from} WHERE ${condition}`);
          if (found?.rows === '0') continue;
          deleted += Number(found?.rows);
          await table.rewrite(file, `${from} WHERE (${condition}\n) IS NOT TRUE`);
        }
        return deleted;
      }),
    saveQuery: (name, query) =>
      transaction(async () => {
        const table = await session().lake.table(name);
        if (table.property(OWNER))
          throw failure('foreignTable', `${name.schema}.${name.table} holds the history of a resource`);
        table.define(await columnsForLake(engine, query));
        await append(engine.qualify(name.schema, name.table), query);
      }),
    async parquetFiles(name) {
      const table = await tableAt(name);
      return table.draft && session().files.of(table);
    },
    adoptParquet: (name, files) => transaction(async () => (await tableAt(name)).adopt(files)),
  };
}
