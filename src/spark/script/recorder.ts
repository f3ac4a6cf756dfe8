import type { Contract } from '../../model/contract.ts';
import { tablesOf } from '../../model/nested.ts';
import { identifier } from '../../model/sql.ts';
import { META_TYPES } from '../../model/table-layout.ts';
import type { Warehouse } from '../../model/warehouse.ts';
import { converted, viewing, writing } from '../parquet.ts';
import { BROADCAST_BYTES } from '../settings.ts';
import { LINE_FIELDS } from '../sql/landed-lines.ts';
import type { Relation } from '../sql/scope.ts';
import { named, quoted, refuse } from '../sql/term.ts';
import { readStatement } from '../statement.ts';
import { type Translations, WorkTables } from '../work-tables.ts';
import { EXTRACTED_AT, variable } from './sample-load.ts';

/** The counts at which promote stops, or takes a step again. Any other is 1, so that it leaves out no step. */
const NONE = ['rejected', 'filtered', 'unreadable', 'lacking', 'missedKeys'];

const REJECTS = 'source resource load_id slice position key key_hash column_name value reason record resolved_by';

const qualify = (...names: string[]) => names.map(identifier).join('.');
const folder = (root: string, name: string) => quoted(`${variable(root)}/${name}`);

/** A warehouse that runs nothing, and writes down in Spark SQL what promote asks of it. */
export function recorder(
  contract: Contract,
  schema: string,
  translations: Translations,
): { warehouse: Warehouse; statements: string[] } {
  const statements = [
    `CREATE OR REPLACE TEMPORARY VIEW landed AS\nSELECT value, 0 AS file_index FROM text.\`${variable('parts')}\``,
  ];
  const stored = new Map<string, Relation>();
  for (const { table, columns } of tablesOf(contract)) {
    const fields = [...columns, ...Object.entries(META_TYPES).map(([name, type]) => ({ name, type }))];
    const sql = named(`stored ${table}`);
    stored.set(qualify(schema, table), { sql, fields });
    statements.push(viewing(sql, fields, folder('tables', table)));
  }
  const tableAt = (name: string) => stored.get(name) ?? refuse(`the table ${name}`);
  const site = {
    translations,
    stored: async (name: string) => tableAt(name),
    landed: async () => ({ sql: 'landed', fields: LINE_FIELDS }),
    async keep(name: string, query: Relation) {
      const own = folder('work', `${statements.length}-${name.slice(1)}`);
      statements.push(writing(query, query.fields, own), viewing(named(name), query.fields, own));
      // With no stored copy, every row is staged with its values.
      return { sql: named(name), fields: query.fields, rows: name === '#copies' ? 0 : 1 };
    },
  };
  const work = new WorkTables(site, [contract]);
  const isNone = (name: string) => NONE.includes(name) || (name === 'bad' && contract.onError === 'fail');

  const warehouse: Partial<Warehouse> = {
    qualify,
    objection: async () => undefined,
    transaction: (step) => step(),
    withBudget: (_, step) => step(BROADCAST_BYTES),
    async append(name, query) {
      const { sql, fields } = tableAt(name);
      return statements.push(`INSERT INTO ${sql}\n${converted(await work.translate(query), fields)}`);
    },
    async rows<Shape>(query: string) {
      if (query.includes('try_strptime(regexp_extract(name')) return [{ time: EXTRACTED_AT } as Shape];
      if (!(await work.areReadBy(query))) return query.includes('count(*)') ? [{ open: 0, live: 0 } as Shape] : [];
      const { sql, fields } = await work.translate(query);
      statements.push(sql);
      return [Object.fromEntries(fields.map(({ name }) => [name, isNone(name) ? 0 : 1])) as Shape];
    },
    async run(sql) {
      const statement = readStatement(sql);
      if (statement.kind !== 'insert') return (await work.perform(statement)) ?? 0;
      const rows = await work.translate(statement.query);
      const fields = rows.fields.map((field, index) => ({ ...field, name: REJECTS.split(' ')[index] ?? field.name }));
      return statements.push(writing(rows, fields, folder('work', 'rejects')));
    },
  };
  return { warehouse: warehouse as Warehouse, statements };
}
