import { postgres } from '../../../generators/sql/postgres.ts';
import type { Member } from '../../model/column-type.ts';
import { abridged } from '../../model/names.ts';
import type { Outgoing } from '../../model/publisher.ts';
import { identifier } from '../../model/sql.ts';
import type { Connection } from '../../sources/sql/postgres/connection.ts';
import { cannotHold, cannotReshape } from '../refusals.ts';
import { reshaping } from '../reshape.ts';
import { dropReferencesTo } from './constraints.ts';
import { obstructed } from './errors.ts';
import { RECEIPTS, type Receipt } from './receipts.ts';

export const definition = ({ name, type }: Member) => `${identifier(name)} ${postgres.type(type)}`;

/** PostgreSQL would cut a long name short, and say nothing. */
export function requireNames({ name, schema = '', columns }: Outgoing): void {
  const long = [schema, name, ...columns.map((column) => column.name)].find(
    (one) => Buffer.byteLength(one) > postgres.maxNameBytes,
  );
  const help = 'set another name for the table, or rename the column in a model';
  if (long) throw cannotHold(`the name ${long} is longer than PostgreSQL's ${postgres.maxNameBytes} bytes`, help);
  if (name === RECEIPTS) throw cannotHold(`das keeps its receipts under the name ${name}`, help);
}

/** Gives a table the columns that are published now, in place, so that its views, grants and indexes stay. */
export async function reshape(connection: Connection, name: string, table: Outgoing, receipt: Receipt | undefined) {
  const rows = await connection.rows<{ attname: string }>(
    'SELECT attname FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped',
    [name],
  );
  const has = (column: string) => rows.some(({ attname }) => attname === column);
  const lacking = table.columns.filter((column) => !has(column.name));
  const shape = Object.fromEntries(Object.entries(receipt?.shape ?? {}).filter(([column]) => has(column)));
  const change = receipt && reshaping(shape, table);
  if (!receipt?.made || !change) {
    if (lacking.length === 0) return;
    const names = abridged(lacking.map((column) => column.name));
    throw cannotReshape(`the adopted table lacks ${names}`, 'add them to the table, or leave them out in a model');
  }
  const taken = change.added.find((column) => has(column.name));
  if (taken) throw cannotReshape(`the target has a ${taken.name} that das did not make`, 'rename one of the two');
  for (const column of change.dropped) await requireUnused(connection, name, column);
  const steps = [
    ...change.dropped.map((column) => `DROP COLUMN ${identifier(column)}`),
    ...lacking.map((column) => `ADD COLUMN ${definition(column)}`),
    ...change.retyped.map(
      ({ name, type }) =>
        `ALTER ${identifier(name)} TYPE ${postgres.type(type)}${change.startsAnew ? ' USING NULL' : ''}`,
    ),
  ];
  if (steps.length === 0) return;
  if (change.startsAnew) await dropReferencesTo(connection, name);
  await connection
    .run(`${change.startsAnew ? `TRUNCATE ${name};` : ''} ALTER TABLE ${name} ${steps.join(', ')}`)
    .catch((error) => Promise.reject(obstructed(error)));
}

/** DROP COLUMN stops at a view, but would take an index or a constraint with it. */
async function requireUnused(connection: Connection, name: string, column: string): Promise<void> {
  const users = await connection.rows<{ user: string }>(
    `SELECT DISTINCT pg_describe_object(classid, objid, 0) AS user
    FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass($1) AND attname = $2
      AND NOT EXISTS (SELECT FROM pg_constraint c WHERE classid = c.tableoid AND objid = c.oid AND contype = 'n')`,
    [name, column],
  );
  if (users.length === 0) return;
  const help = 'drop those and run again; or keep the column in a model';
  const details = users.map(({ user }) => user.replace(/^rule _RETURN on /, ''));
  throw cannotReshape(`${column}, which is no longer published, is still in use`, help, details);
}
