import { type Member, typeName } from '../../model/column-type.ts';
import { failure, isFailure, messageOf } from '../../model/problem.ts';
import type { Change, Outgoing, PublishContext, Slot } from '../../model/publisher.ts';
import { identifier, literal } from '../../model/sql.ts';
import { qualifier } from '../../targets/duckdb/engine.ts';
import { cannotReshape, notOurs, ownerText, requireOurs } from '../refusals.ts';
import { reshaping } from '../reshape.ts';
import { columnList, sameKey } from '../values.ts';

/** The comment on the columns that das publishes, which tells them from a user's own. */
const OUR_COLUMN = 'das';

const definition = ({ name, type }: Member) => `${identifier(name)} ${typeName(type)}`;

/** A table's comment says that it is das's, and lasts just as long as the table. */
export async function openSlot(
  { engine, publication }: PublishContext,
  catalog: string,
  table: Outgoing,
): Promise<Slot> {
  const { schema = 'main', columns, key } = table;
  const name = qualifier(catalog)(schema, table.name);
  const isIt = (column: string) =>
    `database_name = ${literal(catalog)} AND lower(schema_name) = lower(${literal(schema)}) AND lower(${column}) = lower(${literal(table.name)})`;
  const [found] = await engine.rows<{ comment: string | null; isView: boolean }>(`
    SELECT comment, false AS isView FROM duckdb_tables() WHERE ${isIt('table_name')}
    UNION ALL SELECT comment, true FROM duckdb_views() WHERE ${isIt('view_name')}`);
  const shown = `${schema}.${table.name}`;
  if (found?.isView) throw notOurs(shown, 'it is not a table');
  if (found) requireOurs(shown, found.comment, table.source, publication.adopt);

  const steps: string[] = [];
  let marked = columns;
  if (found) {
    const present = await engine.rows<{ name: string; type: string; comment: string | null }>(
      `SELECT column_name AS name, data_type AS type, comment FROM duckdb_columns() WHERE ${isIt('table_name')}`,
    );
    const ours = present.filter((one) => one.comment === OUR_COLUMN || columns.some(({ name }) => name === one.name));
    const change = reshaping(Object.fromEntries(ours.map(({ name, type }) => [name, type])), table);
    const using = change.startsAnew ? ' USING NULL' : '';
    marked = change.added;
    steps.push(
      ...(change.startsAnew ? [`DELETE FROM ${name}`] : []),
      ...change.dropped.map((column) => `ALTER TABLE ${name} DROP COLUMN ${identifier(column)}`),
      ...change.added.map((column) => `ALTER TABLE ${name} ADD COLUMN ${definition(column)}`),
      ...change.retyped.map(
        (one) => `ALTER TABLE ${name} ALTER ${identifier(one.name)} TYPE ${typeName(one.type)}${using}`,
      ),
    );
  } else {
    await engine.run(`CREATE SCHEMA IF NOT EXISTS ${qualifier(catalog)(schema)}`);
    await engine.run(`CREATE TABLE ${name} (${columns.map(definition)})`);
  }
  for (const column of marked) steps.push(`COMMENT ON COLUMN ${name}.${identifier(column.name)} IS '${OUR_COLUMN}'`);
  if (found?.comment !== ownerText(table.source))
    steps.push(`COMMENT ON TABLE ${name} IS ${literal(ownerText(table.source))}`);
  for (const step of steps)
    await engine.run(step).catch((error) => {
      if (!isFailure(error, 'targetFailed')) throw error;
      const help = "drop the table's indexes, publish, and make them again";
      throw cannotReshape(`DuckDB refuses: ${messageOf(error.cause).split('\n')[0]}`, help);
    });

  let isEmpty = !found;
  const write = async ({ clear, whole, rows, gone, counts }: Change) => {
    isEmpty = false;
    const values = columns.filter((column) => !key.includes(column.name)).map((column) => identifier(column.name));
    if (clear) {
      await engine.run(`DELETE FROM ${name}`);
      return void (await engine.run(`INSERT INTO ${name} BY NAME FROM ${whole}`));
    }
    if (counts.deleted > 0)
      await engine.run(`DELETE FROM ${name} AS t USING ${gone} AS s WHERE ${sameKey(key, 't', 's')}`);
    if (counts.changed > 0)
      await engine.run(`UPDATE ${name} AS t SET ${values.map((value) => `${value} = s.${value}`)}
          FROM ${rows} AS s WHERE NOT s."#new" AND ${sameKey(key, 't', 's')}`);
    if (counts.new > 0)
      await engine.run(`INSERT INTO ${name} BY NAME SELECT ${columnList(columns)} FROM ${rows} WHERE "#new"`);
  };
  return {
    read: async () => (isEmpty ? undefined : `(SELECT ${columnList(columns)} FROM ${name})`),
    write: (change) => write(change).catch((error) => Promise.reject(explained(error, table))),
  };
}

/** DuckDB's words quote the value. */
function explained(error: unknown, { classified }: Outgoing): unknown {
  const message = isFailure(error, 'targetFailed') ? messageOf(error.cause).split('\n')[0] : undefined;
  if (!message?.startsWith('Constraint Error')) return error;
  const help = "correct the rows or the target's constraint";
  return failure('refusedRows', `the target refuses a row${classified ? '' : `: ${message}`}`, { help }, error);
}
