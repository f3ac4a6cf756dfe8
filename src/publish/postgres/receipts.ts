import { identifier } from '../../model/sql.ts';
import type { Connection } from '../../sources/sql/postgres/connection.ts';
import type { Shape } from '../reshape.ts';

/** One in each schema that das publishes to, so that it needs no right beyond that schema. */
export const RECEIPTS = '_das_published';

export interface Receipt {
  owner: string;
  /** The columns that are das's. */
  shape: Shape;
  /** False for an adopted table, whose types and keys das leaves alone. */
  made: boolean;
  mark: string | null;
  seal: string | null;
}

/** A regclass follows a table through a rename or a dump, and does not pass to another table of the same name. */
export async function openReceipts(connection: Connection, schema: string) {
  const table = `${identifier(schema)}.${RECEIPTS}`;
  const [found] = await connection.rows<{ schema: boolean; table: boolean }>(
    'SELECT to_regnamespace($1) IS NOT NULL AS schema, to_regclass($2) IS NOT NULL AS table',
    [identifier(schema), table],
  );
  if (!found?.schema) await connection.run(`CREATE SCHEMA ${identifier(schema)}`);
  if (!found?.table)
    await connection.run(`CREATE TABLE ${table} (
      published regclass PRIMARY KEY, owner text NOT NULL, published_at timestamptz NOT NULL, row_count bigint NOT NULL,
      shape json NOT NULL, made boolean NOT NULL, mark text, seal text)`);
  return {
    read: async (name: string) =>
      (await connection.rows<Receipt>(`SELECT * FROM ${table} WHERE published = to_regclass($1)`, [name]))[0],
    async write(name: string, { owner, shape, made, mark, seal }: Receipt, rows: number) {
      await connection.rows(
        `DELETE FROM ${table} WHERE published = to_regclass($1) OR NOT EXISTS (SELECT FROM pg_class WHERE oid = published)`,
        [name],
      );
      const values = [name, owner, rows, JSON.stringify(shape), made, mark, seal];
      await connection.rows(`INSERT INTO ${table} VALUES (to_regclass($1), $2, now(), $3, $4, $5, $6, $7)`, values);
    },
  };
}

/**
 * Changes with every INSERT, UPDATE or DELETE, since each row version names the transaction that wrote it, and with
 * the table's columns. It costs one scan that sends nothing. `age` counts back from this transaction.
 */
export async function sealOf(connection: Connection, table: string): Promise<{ seal: string; rows: number }> {
  const [found] = await connection.rows<Record<string, string>>(
    `SELECT count(*) AS rows,
      mod(mod(count(*) * txid_current()::numeric - coalesce(sum(age(xmin)), 0), 4294967296) + 4294967296, 4294967296) AS writers,
      (SELECT md5(string_agg(concat_ws(' ', attnum, attname, atttypid, atttypmod), ',' ORDER BY attnum))
       FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0) AS columns
    FROM ${table}`,
    [table],
  );
  return { seal: `${found?.rows} ${found?.writers} ${found?.columns}`, rows: Number(found?.rows) };
}
