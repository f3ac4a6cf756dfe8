import { fingerprint } from '../../model/fingerprint.ts';
import type { Outgoing } from '../../model/publisher.ts';
import { identifier, literal } from '../../model/sql.ts';
import type { Connection } from '../../sources/sql/postgres/connection.ts';
import { obstructed } from './errors.ts';

// All of this happens in the transaction of the rows, so a kill undoes it with them.

const OURS = 'das_';
const OUR_NAME = `^${OURS}[0-9a-f]{16}$`;
const listOf = (names: string[]) => names.map(identifier).join(', ');

const isOurs = (conname: string) => new RegExp(OUR_NAME).test(conname);

type NameOf = (table: Outgoing) => string;

/** The keys that das wants, by their names, and those that the table has. */
async function keysOf(connection: Connection, name: string, table: Outgoing, nameOf: NameOf) {
  const references = table.parents.map(
    ({ table: parent, columns }) =>
      `FOREIGN KEY (${listOf(columns)}) REFERENCES ${nameOf(parent)} (${listOf(parent.key)})`,
  );
  const named = (rule: string) => [`${OURS}${fingerprint([name, rule]).slice(0, 16)}`, rule] as const;
  const primary = table.key.length > 0 ? [named(`PRIMARY KEY (${listOf(table.key)})`)] : [];
  const foreign = references.map(named);
  const present = await connection.rows<{ conname: string; contype: string }>(
    `SELECT conname, contype FROM pg_constraint WHERE conrelid = to_regclass($1) AND contype IN ('p', 'f')`,
    [name],
  );
  return { primary, foreign, present };
}

export async function dropUnwantedKeys(connection: Connection, name: string, table: Outgoing, nameOf: NameOf) {
  const { primary, foreign, present } = await keysOf(connection, name, table, nameOf);
  for (const { conname, contype } of present) {
    if (!isOurs(conname) || [...primary, ...foreign].some(([wanted]) => wanted === conname)) continue;
    if (contype === 'p') await dropReferencesTo(connection, name);
    await connection
      .run(`ALTER TABLE ${name} DROP CONSTRAINT IF EXISTS ${conname}`)
      .catch((error) => Promise.reject(obstructed(error)));
  }
}

/** The statements that make the keys that the table lacks. */
export async function keysToAdd(connection: Connection, name: string, table: Outgoing, nameOf: NameOf) {
  const { primary, foreign, present } = await keysOf(connection, name, table, nameOf);
  const lacking = (rules: typeof foreign) =>
    rules
      .filter(([wanted]) => !present.some(({ conname }) => conname === wanted))
      .map(([wanted, rule]) => `ALTER TABLE ${name} ADD CONSTRAINT ${wanted} ${rule}`);
  const hasUsersKey = present.some(({ conname, contype }) => contype === 'p' && !isOurs(conname));
  return { primary: hasUsersKey ? [] : lacking(primary), foreign: lacking(foreign) };
}

/** das's own foreign keys must not keep a parent from changing. Each child gets its own again when it is published. */
export async function dropReferencesTo(connection: Connection, name: string): Promise<void> {
  const found = await connection.rows<{ drop: string }>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop
    FROM pg_constraint WHERE confrelid = to_regclass($1) AND conname ~ $2`,
    [name, OUR_NAME],
  );
  for (const { drop } of found) await connection.run(drop);
}

interface Lifted {
  drop: string;
  restore: string;
  /** What COMMENT ON calls it. */
  object: string;
  comment: string | null;
}

async function lift(connection: Connection, name: string, query: string): Promise<string[]> {
  const found = await connection.rows<Lifted>(query, [name]);
  for (const { drop } of found) await connection.run(drop);
  return found.map(({ restore, object, comment }) => `${restore}; COMMENT ON ${object} IS ${literal(comment)}`);
}

/** Drops a table's foreign keys, and gives the statements that restore and check them. */
export const liftForeignKeys = (connection: Connection, name: string) =>
  lift(
    connection,
    name,
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', $1::text, conname) AS drop,
      format('ALTER TABLE %s ADD CONSTRAINT %I %s', $1::text, conname, pg_get_constraintdef(oid)) AS restore,
      format('CONSTRAINT %I ON %s', conname, $1::text) AS object, obj_description(oid, 'pg_constraint') AS comment
    FROM pg_constraint WHERE conrelid = to_regclass($1::text) AND contype = 'f' AND conparentid = 0`,
  );

/** Likewise the indexes that enforce nothing, and that their definition restores in full. */
export const liftIndexes = (connection: Connection, name: string) =>
  lift(
    connection,
    name,
    `SELECT 'DROP INDEX ' || indexrelid::regclass AS drop, pg_get_indexdef(indexrelid) AS restore,
      'INDEX ' || indexrelid::regclass AS object, obj_description(indexrelid, 'pg_class') AS comment
    FROM pg_index JOIN pg_class ON oid = indexrelid
    WHERE indrelid = to_regclass($1) AND indisvalid AND relkind = 'i' AND reltablespace = 0
      AND NOT (indisunique OR indisexclusion OR indisclustered OR relispartition)`,
  );
