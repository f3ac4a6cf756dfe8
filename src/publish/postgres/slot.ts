import type { Outgoing, Slot } from '../../model/publisher.ts';
import { identifier } from '../../model/sql.ts';
import { notOurs, ownerText, requireOurs } from '../refusals.ts';
import { shapeOf } from '../reshape.ts';
import { definition, requireNames, reshape } from './columns.ts';
import { dropUnwantedKeys, keysToAdd, liftForeignKeys, liftIndexes } from './constraints.ts';
import { copyOut, echoes, type Server } from './copy.ts';
import { explained } from './errors.ts';
import { openReceipts, sealOf } from './receipts.ts';
import { deleteRows, writeRows } from './write.ts';

type Step = () => Promise<void>;

/** What waits until all the tables of a transaction have their rows. */
export interface Pending {
  /** Those of children come first. */
  deletes: Step[];
  indexes: Step[];
  foreignKeys: Step[];
}

/** Fewer rows than this, or than a tenth of the table, are quicker to check and index one by one. */
const LARGE_LOAD = 10_000;

export const qualified = ({ schema = 'public', name }: Outgoing) => `${identifier(schema)}.${identifier(name)}`;

export async function openSlot(server: Server, table: Outgoing, pending: Pending): Promise<Slot> {
  const { connection, publication } = server;
  const name = qualified(table);
  const guarded = <Result>(work: Promise<Result>) =>
    work.catch((error) => Promise.reject(explained(error, table.classified)));
  const later = (statements: string[]) => statements.map((sql) => () => guarded(connection.run(sql)));

  requireNames(table);
  const receipts = await openReceipts(connection, table.schema ?? 'public');
  const [found] = await connection.rows<{ relkind: string; referenced: boolean; reltuples: number }>(
    `SELECT relkind, reltuples, EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid AND conrelid <> c.oid) AS referenced
    FROM pg_class AS c WHERE oid = to_regclass($1)`,
    [name],
  );
  if (found && !'rp'.includes(found.relkind)) throw notOurs(name, 'it is not a table');
  const owns = async () => {
    const receipt = await receipts.read(name);
    requireOurs(name, receipt?.owner, table.source, publication.adopt);
    return receipt;
  };
  // Readers go on, and other writers wait. The receipt may have changed by the time that the lock is granted.
  const lock = () => connection.run(`LOCK ${name} IN SHARE ROW EXCLUSIVE MODE`);
  const before = found && (await owns().then(lock).then(owns));
  const made = !found || (before?.made ?? false);
  if (found && made) await dropUnwantedKeys(connection, name, table, qualified);
  if (found) await reshape(connection, name, table, before);
  else await connection.run(`CREATE TABLE ${name} (${table.columns.map(definition)})`);
  const { primary = [], foreign = [] } = made ? await keysToAdd(connection, name, table, qualified) : {};
  // A key is quicker to build after the rows, but only one that is there can refuse them one by one.
  if (!found && publication.onError === 'dead_letter' && pending.indexes.length === 0) {
    for (const sql of [...primary, ...foreign]) await connection.run(sql);
  } else {
    pending.indexes.push(...later(primary));
    pending.foreignKeys.push(...later(foreign));
  }

  let crc: number | undefined;
  let isEmpty = !found;
  let sealed: ReturnType<typeof sealOf> | undefined;
  const seal = () => guarded((sealed ??= sealOf(connection, name)));
  const record = { owner: ownerText(table.source), shape: shapeOf(table), made };
  const write: Slot['write'] = async (change, refuse) => {
    [isEmpty, sealed] = [false, undefined];
    const { counts, clear } = change;
    const sent = counts.new + counts.changed;
    const isLarge = clear || sent >= Math.max(LARGE_LOAD, (found?.reltuples ?? 0) / 10);
    if (publication.foreignKeys === 'defer')
      pending.foreignKeys.push(...later(await liftForeignKeys(connection, name)));
    if (publication.indexes === 'rebuild' && isLarge)
      pending.indexes.push(...later(await liftIndexes(connection, name)));
    if (clear && found && !found.referenced) await connection.run(`TRUNCATE ${name}`);
    const remove = () => guarded(deleteRows(server, name, table, change));
    if (!clear && counts.deleted > 0)
      if (await isParent(server, name)) pending.deletes.unshift(remove);
      else await remove();
    if (sent > 0) crc = await writeRows(server, name, table, { ...change, isNew: !found }, refuse);
  };
  return {
    isReferenced: found?.referenced,
    read: async () => (isEmpty ? undefined : guarded(copyOut(server, name, table.columns))),
    write: (change, refuse) => guarded(write(change, refuse)),
    echoes: async () => crc !== undefined && guarded(echoes(server, name, table.columns, crc)),
    receipt: {
      async mark() {
        const isOwn = before?.mark && before.owner === record.owner;
        return isOwn && before.seal === (await seal()).seal ? (before.mark ?? undefined) : undefined;
      },
      written: async () => ({
        rows: await guarded(copyOut(server, `${name} WHERE age(xmin) <= 0`, table.columns)),
        total: (await seal()).rows,
      }),
      async sign(mark) {
        const { rows, seal: now } = await seal();
        await guarded(receipts.write(name, { ...record, mark, seal: now }, rows));
      },
    },
  };
}

/** Of another table or of itself. Its rows can go only when those that refer to them have gone or changed. */
async function isParent({ connection }: Server, name: string): Promise<boolean> {
  return (await connection.rows('SELECT 1 FROM pg_constraint WHERE confrelid = to_regclass($1)', [name])).length > 0;
}
