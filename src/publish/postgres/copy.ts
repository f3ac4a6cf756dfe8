import { randomUUID } from 'node:crypto';
import { createWriteStream, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { from as copyFrom, to as copyTo } from 'pg-copy-streams';
import type { Member } from '../../model/column-type.ts';
import type { PublishContext } from '../../model/publisher.ts';
import { exactPath, identifier, literal } from '../../model/sql.ts';
import type { Connection } from '../../sources/sql/postgres/connection.ts';
import { both } from '../plan.ts';
import { lineLimit } from '../text-lines.ts';
import { columnList } from '../values.ts';
import { asked, fromCopy, toCopy } from './values.ts';

const CHUNK_BYTES = 2 ** 18;

export interface Server extends PublishContext {
  connection: Connection;
}

/** Sends a relation's columns to a table while DuckDB is still writing them out. */
export async function copyIn(server: Server, table: string, columns: Member[], relation: string) {
  const path = join(server.scratch, `${randomUUID()}.csv`);
  const file = await open(path, 'w+');
  // A line that holds just \. would end the data.
  const quoting = columns.length === 1 ? ', FORCE_QUOTE *' : '';
  let isWritten = false;
  const writing = server.engine
    .run(`COPY (SELECT ${columns.map(toCopy)} FROM ${relation}) TO ${literal(path)}
      (FORMAT csv, HEADER false, NEW_LINE '\\n', USE_TMP_FILE false${quoting})`)
    .finally(() => {
      isWritten = true;
    });
  async function* chunks() {
    for (;;) {
      const isLast = isWritten;
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, null);
      if (bytesRead > 0) yield buffer.subarray(0, bytesRead);
      else if (isLast) return void (await writing);
      else await sleep(2);
    }
  }
  const copy = `COPY ${table} (${columnList(columns)}) FROM STDIN (FORMAT csv)`;
  try {
    await both(writing, pipeline(chunks(), server.connection.stream(copyFrom(copy))));
  } finally {
    await file.close();
    rmSync(path);
  }
}

/** Fetches a table's rows, and gives them as a relation. `from` may end in a condition. */
export async function copyOut({ connection, scratch }: Server, from: string, columns: Member[]): Promise<string> {
  const path = join(scratch, `${randomUUID()}.tsv`);
  // The line of one empty text would be taken for a blank one.
  const padding = columns.length === 1 ? ['0'] : [];
  const selected = [...columns.map(asked), ...padding];
  const stream = connection.stream(
    copyTo(`COPY (SELECT ${selected} FROM ${from}) TO STDOUT`, { highWaterMark: 2 ** 20 }),
  );
  await pipeline(stream, createWriteStream(path, { highWaterMark: 2 ** 22 }));
  // The data ends before the server says that it is whole.
  await connection.run('SELECT 1');
  const values = columns.map(({ name, type }, index) => `${fromCopy(`"#${index}"`, type)} AS ${identifier(name)}`);
  return `(SELECT ${values} FROM read_csv(${exactPath(path)}, auto_detect = false, hive_partitioning = false, header = false,
    delim = '\t', quote = '', escape = '', comment = '', new_line = '\\n', nullstr = '\\N', ${lineLimit},
    columns = {${selected.map((_, index) => `'#${index}': 'VARCHAR'`)}}))`;
}
