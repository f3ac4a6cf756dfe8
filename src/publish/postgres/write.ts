import type { Member } from '../../model/column-type.ts';
import type { Change, Outgoing, Refuse } from '../../model/publisher.ts';
import { identifier } from '../../model/sql.ts';
import { BOOKKEEPING, columnList, sameKey } from '../values.ts';
import { definition } from './columns.ts';
import { copyIn, type Server } from './copy.ts';
import { isAboutRow, reasonOf } from './errors.ts';

const STAGE = 'pg_temp."#stage"';

async function withStage(server: Server, columns: Member[], relation: string, work: () => Promise<void>) {
  await server.connection.run(`CREATE TABLE ${STAGE} (${columns.map(definition)}, "#n" serial)`);
  await copyIn(server, STAGE, columns, relation);
  await server.connection.run(`ANALYZE ${STAGE} ("#n")`);
  await work();
  await server.connection.run(`DROP TABLE ${STAGE}`);
}

export function deleteRows(server: Server, name: string, { columns, key }: Outgoing, { gone }: Change) {
  const keys = columns.filter((column) => key.includes(column.name));
  return withStage(server, keys, gone, () =>
    server.connection.run(`DELETE FROM ${name} AS t USING ${STAGE} AS s WHERE ${sameKey(key, 't', 's')}`),
  );
}

/** Changed rows are updated, so that what refers to them, and a user's own columns, stay. Gives the CRC of a plain COPY. */
export async function writeRows(
  server: Server,
  name: string,
  table: Outgoing,
  change: Change & { isNew: boolean },
  refuse: Refuse,
) {
  const { connection, publication } = server;
  const { columns, key, classified } = table;
  const { rows, counts } = change;
  if (counts.changed === 0 && publication.onError === 'fail')
    return copyIn(server, name, columns, change.clear ? change.whole : rows, change.isNew);

  const values = columns.filter((column) => !key.includes(column.name)).map((column) => identifier(column.name));
  const statements = (range: string) => {
    const insert = `INSERT INTO ${name} (${columnList(columns)}) OVERRIDING SYSTEM VALUE
      SELECT ${columnList(columns)} FROM ${STAGE} WHERE "#new" AND ${range}`;
    const update = `UPDATE ${name} AS t SET ${values.map((value) => `${value} = s.${value}`)}
      FROM ${STAGE} AS s WHERE NOT s."#new" AND ${range} AND ${sameKey(key, 't', 's')}`;
    // In one statement, a row may refer to another of the same table, whichever of them is new.
    return counts.changed > 0
      ? `WITH updated AS (${update} RETURNING 1) ${insert} AND (SELECT count(*) FROM updated) >= 0`
      : insert;
  };
  /** Halves a range that the target refuses until the rows at fault stand alone. */
  const apply = async (first: number, last: number): Promise<void> => {
    try {
      return await connection.run(`SAVEPOINT rows; ${statements(`"#n" BETWEEN ${first} AND ${last}`)}; RELEASE rows`);
    } catch (error) {
      if (!isAboutRow(error)) throw error;
      await connection.run('ROLLBACK TO rows; RELEASE rows');
      if (first === last) {
        const [row] = await connection.texts(`SELECT "#digest" FROM ${STAGE} WHERE "#n" = ${first}`);
        return refuse(String(row?.[0]), reasonOf(error, classified));
      }
    }
    const middle = Math.floor((first + last) / 2);
    await apply(first, middle);
    await apply(middle + 1, last);
  };
  await withStage(server, [...columns, ...BOOKKEEPING], rows, async () => {
    if (publication.onError === 'fail') return connection.run(statements('true'));
    await connection.run(`CREATE INDEX ON ${STAGE} ("#n")`);
    await apply(1, counts.new + counts.changed);
  });
  return undefined;
}
