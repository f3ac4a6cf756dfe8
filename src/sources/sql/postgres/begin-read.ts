import { DasError, failure, systemCode } from '../../../model/problem.ts';
import type { Connection } from './connection.ts';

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
export async function beginRead(connection: Connection, table: string): Promise<void> {
  for (let attempt = 0; attempt < TRIES; attempt++) {
    await connection.beginSnapshot();
    await connection.rows('SAVEPOINT before_lock');
    try {
      await connection.rows(`LOCK TABLE ${table} IN ACCESS SHARE MODE`);
      return;
    } catch (error) {
      if (!(error instanceof DasError && CANNOT_LOCK.includes(systemCode(error.cause) ?? ''))) throw error;
    }
    await connection.rows('ROLLBACK TO before_lock');
    await connection.rows(`SELECT FROM ${table} LIMIT 0`);
    if ((await connection.rows(REWRITTEN)).length === 0) return;
    await connection.endSnapshot();
  }
  throw failure('sourceFailed', `${table} was rewritten each time that it was about to be read`, {
    help: 'run the same command again',
  });
}
