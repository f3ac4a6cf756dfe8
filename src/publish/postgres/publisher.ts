import { stopIfAborted } from '../../model/problem.ts';
import type { Destination, Outgoing, PublishContext, Publisher } from '../../model/publisher.ts';
import { addressOf } from '../../sources/sql/postgres/address.ts';
import { Connection } from '../../sources/sql/postgres/connection.ts';
import { explained } from './errors.ts';
import { openSlot, type Pending, qualified } from './slot.ts';
import { carry } from './values.ts';

/** Without a lock timeout, every reader would queue behind a TRUNCATE that waits for one slow reader. */
const session = (wait: number) => `
  SET default_transaction_read_only = off; SET TimeZone = 'UTC'; SET row_security = off; SET jit = off;
  SET lock_timeout = ${Math.max(1, wait * 1000)}`;

const nothingPending = (): Pending => ({ deletes: [], indexes: [], foreignKeys: [] });
const rethrow = (error: unknown) => Promise.reject(explained(error));

export const adapter: Publisher = { carry, open: (context) => open(context).catch(rethrow) };

async function open(context: PublishContext): Promise<Destination> {
  const { publication, root, redact, signal, dryRun } = context;
  const { tries } = addressOf({ name: 'to', settings: { endpoint: publication.to }, root, redact });
  const connection = await Connection.open(tries, signal);
  const close = () => {
    signal?.removeEventListener('abort', close);
    return connection.close();
  };
  signal?.addEventListener('abort', close);
  await connection.run(session(context.wait)).catch((error) => close().then(() => Promise.reject(error)));
  let pending = nothingPending();

  return {
    close,
    async links(tables) {
      const links = await connection
        .rows<{ child: number; parent: number }>(
          `WITH ours AS (SELECT to_regclass(name) AS id, n::int - 1 AS n FROM unnest($1::text[]) WITH ORDINALITY AS t(name, n))
          SELECT c.n AS child, p.n AS parent FROM pg_constraint JOIN ours c ON c.id = conrelid JOIN ours p ON p.id = confrelid`,
          [tables.map(qualified)],
        )
        .catch(rethrow);
      return links.map(({ child, parent }) => [tables[child] as Outgoing, tables[parent] as Outgoing]);
    },
    async transaction(work) {
      pending = nothingPending();
      try {
        // The transaction needs its id before `age` is first called.
        await connection.run('BEGIN ISOLATION LEVEL READ COMMITTED; SELECT txid_current()').catch(rethrow);
        // Or else a deferred constraint would stand in the way of ALTER TABLE, and refuse no row by itself.
        await connection.run('SET CONSTRAINTS ALL IMMEDIATE').catch(rethrow);
        await work();
        stopIfAborted(signal);
        await connection.run(dryRun ? 'ROLLBACK' : 'SELECT 1; COMMIT').catch(rethrow);
      } catch (error) {
        await connection.run('ROLLBACK').catch(() => undefined);
        throw error;
      }
    },
    slot: (table) =>
      openSlot({ ...context, connection }, table, pending).catch((error) =>
        Promise.reject(explained(error, table.classified)),
      ),
    async settle() {
      for (const step of [...pending.deletes, ...pending.indexes, ...pending.foreignKeys]) await step();
    },
  };
}
