import { failure, systemCode } from '../../../model/problem.ts';
import { literal } from '../../../model/sql.ts';
import type { Relation } from '../engine.ts';
import type { Connection } from './connection.ts';

const BEGIN = 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY';
const TRIES = 3;
/** LOCK takes no materialized view or foreign table, nor a table that is granted by column. */
const CANNOT_LOCK = ['42809', '42501'];

/** `relfilenode` is as the snapshot sees it, and the function gives the file as it is now. */
const REWRITTEN = `
  SELECT FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
  WHERE l.pid = pg_backend_pid() AND c.relfilenode <> 0 AND c.relfilenode <> pg_relation_filenode(c.oid)`;

/**
 * Opens a snapshot in which a table is whole. One that is truncated and refilled after the snapshot was taken looks
 * empty in it, so the lock comes first. Where only a query can take the lock, a rewrite is noticed afterwards.
 */
export async function beginRead(connection: Connection, { from, table }: Relation): Promise<void> {
  try {
    if (table) return await connection.run(`${BEGIN}; LOCK TABLE ${from} IN ACCESS SHARE MODE`);
  } catch (error) {
    if (!CANNOT_LOCK.includes(systemCode(error) ?? '')) throw error;
    await connection.run('ROLLBACK');
  }
  for (let attempt = 0; attempt < TRIES; attempt++) {
    await connection.run(BEGIN);
    await connection.rows(`SELECT FROM ${from} LIMIT 0`);
    if ((await connection.rows(REWRITTEN)).length === 0) return;
    await connection.run('ROLLBACK');
  }
  throw failure('sourceFailed', `${table ? from : 'a table'} was rewritten each time that it was about to be read`, {
    help: 'run the same command again',
  });
}

/** It does not wait for its lock: it would queue behind an ALTER TABLE, which itself waits for the first reader. */
export async function joinRead(connection: Connection, { from }: Relation, snapshot: string): Promise<void> {
  await connection.run(`${BEGIN}; SET TRANSACTION SNAPSHOT ${literal(snapshot)}; SET LOCAL lock_timeout = 500`);
  await connection.rows(`SELECT FROM ${from} LIMIT 0`);
}
