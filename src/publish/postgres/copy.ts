import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { from as copyFrom, to as copyTo } from 'pg-copy-streams';
import { isNested, type Member } from '../../model/column-type.ts';
import type { PublishContext } from '../../model/publisher.ts';
import { exactPath, identifier, literal } from '../../model/sql.ts';
import type { Connection } from '../../sources/sql/postgres/connection.ts';
import { both } from '../plan.ts';
import { columnList } from '../values.ts';
import { crcOfCopy } from './crc-of-copy.ts';
import { asked, fromCopy, toCopy } from './values.ts';

const CHUNK_BYTES = 2 ** 20;
const PIECE_BYTES = 2 ** 22;

export interface Server extends PublishContext {
  connection: Connection;
}

/** Both engines then quote alike, and no line holds just the \. that would end the data. */
function quoting(columns: Member[]): string {
  const texts = columns.filter(({ type }) => type.kind === 'text');
  return texts.length ? `, FORCE_QUOTE (${columnList(texts)})` : '';
}

/** Sends a relation's columns to a table while DuckDB is still writing them out. Gives the CRC of what it sent. */
export async function copyIn(server: Server, table: string, columns: Member[], relation: string, isNew = false) {
  const path = join(server.scratch, `${randomUUID()}.csv`);
  const file = await open(path, 'w+');
  const values = columns.map((column) => `${toCopy(column)} AS ${identifier(column.name)}`);
  let crc = 0;
  let isWritten = false;
  const writing = server.engine
    .run(`COPY (SELECT ${values} FROM ${relation}) TO ${literal(path)}
      (FORMAT csv, HEADER false, NEW_LINE '\\n', USE_TMP_FILE false${quoting(columns)})`)
    .finally(() => {
      isWritten = true;
    });
  async function* chunks() {
    for (let buffer = Buffer.allocUnsafe(CHUNK_BYTES); ; ) {
      const isLast = isWritten;
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, null);
      if (bytesRead > 0) {
        crc = crc32(buffer.subarray(0, bytesRead), crc);
        yield buffer.subarray(0, bytesRead);
        buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      } else if (isLast) return void (await writing);
      else await sleep(2);
    }
  }
  // Frozen rows are quicker to scan, and nobody else can see a new table yet.
  const copy = `COPY ${table} (${columnList(columns)}) FROM STDIN (FORMAT csv${isNew ? ', FREEZE' : ''})`;
  try {
    await both(writing, pipeline(chunks(), server.connection.stream(copyFrom(copy))));
    return crc;
  } finally {
    await file.close();
    rmSync(path);
  }
}

/** Whether a table, read back as CSV, is the very bytes that were sent. If not, its rows may still be the same. */
export async function echoes({ connection }: Server, table: string, columns: Member[], sent: number): Promise<boolean> {
  if (columns.some(({ type }) => isNested(type))) return false;
  const copy = `COPY (SELECT ${columnList(columns)} FROM ${table}) TO STDOUT (FORMAT csv${quoting(columns)})`;
  return (await crcOfCopy(connection, copy)) === sent;
}

/** Fetches a table's rows, and gives them as a relation. `from` may end in a condition. */
export async function copyOut({ connection, scratch }: Server, from: string, columns: Member[]): Promise<string> {
  // The line of one empty text would be taken for a blank one.
  const selected = [...columns.map(asked), ...(columns.length === 1 ? ['0'] : [])];
  const copy = `COPY (SELECT ${selected} FROM ${from}) TO STDOUT`;
  const { paths, largest } = await inPieces(scratch, connection.stream(copyTo(copy, { highWaterMark: PIECE_BYTES })));
  await connection.run('SELECT 1');
  const values = columns.map(({ name, type }, index) => `${fromCopy(`"#${index}"`, type)} AS ${identifier(name)}`);
  return `(SELECT ${values} FROM read_csv([${paths.map(exactPath)}], auto_detect = false, hive_partitioning = false,
    header = false, delim = '\t', quote = '', escape = '', comment = '', new_line = '\\n', nullstr = '\\N', parallel = false,
    max_line_size = ${largest + 1024}, buffer_size = ${largest + 2048},
    columns = {${selected.map((_, index) => `'#${index}': 'VARCHAR'`)}}))`;
}

/** Files of whole lines, each of which fits one buffer. DuckDB cannot always find where a line starts in a larger one. */
async function inPieces(folder: string, chunks: AsyncIterable<Buffer>) {
  const found = { paths: [] as string[], largest: 0 };
  const keep = (piece: Buffer) => {
    const path = join(folder, `${randomUUID()}.tsv`);
    writeFileSync(path, piece);
    found.paths.push(path);
    found.largest = Math.max(found.largest, piece.length);
  };
  let [waiting, bytes] = [[] as Buffer[], 0];
  for await (const chunk of chunks) {
    bytes += chunk.length;
    const end = bytes < PIECE_BYTES ? 0 : chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      keep(Buffer.concat([...waiting, chunk.subarray(0, end)]));
      [waiting, bytes] = [[], 0];
    }
    waiting.push(chunk.subarray(end));
  }
  keep(Buffer.concat(waiting));
  return found;
}
