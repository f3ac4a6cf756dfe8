import type { Select } from '../engine.ts';
import type { SqliteColumn } from './catalog.ts';
import type { Connection } from './connection.ts';
import { csvLine, withShortFloats } from './csv-line.ts';

const CHUNK_BYTES = 256 * 1024;
const PAGE_ROWS = 1000;
/** A page with a longer line is read row by row, which bounds a page's size. */
const LONGEST_PAGED_LINE = 32 * 1024;

/** A query's rows as CSV. Each call into the driver is slow, so a plain scan of a table is fetched in pages. */
export async function* csvChunks(connection: Connection, select: Select<SqliteColumn>, rowid?: string) {
  const line = csvLine(select.fields.map(({ column }) => column));
  const clause = select.from + select.where;
  const steps = connection.plan(`SELECT * FROM ${clause}`);
  const isScan = steps.length === 1 && !steps[0]?.includes(' INDEX ');
  for (const chunk of rowid && isScan ? inPages(connection, line, select, rowid) : byRow(connection, line, clause)) {
    yield withShortFloats(connection.asUtf8(chunk));
    await connection.breathe();
  }
}

/** As hex, since the driver takes five times as long to make a Buffer as a string. */
function* byRow(connection: Connection, line: string, clause: string): Generator<Buffer> {
  let digits = '';
  for (const row of connection.stream(`SELECT hex(${line}) FROM ${clause}`)) {
    digits += row;
    if (digits.length < 2 * CHUNK_BYTES) continue;
    yield Buffer.from(digits, 'hex');
    digits = '';
  }
  yield Buffer.from(digits, 'hex');
}

function* inPages(connection: Connection, line: string, { from, where }: Select, rowid: string): Generator<Buffer> {
  const end = (order: string) => `(SELECT ${rowid} FROM ${from}${where} ORDER BY 1 ${order} LIMIT 1)`;
  const ends = connection
    .prepare(`SELECT ${end('ASC')}, ${end('DESC')}`)
    .raw()
    .safeIntegers();
  let [next, last] = ends.all()[0] as [bigint, bigint] | [null, null];
  if (next === null || last === null) return;
  // The plus keeps SQLite from starting each page at a bound among the conditions.
  const conditions = where && ` AND +(${where.slice(' WHERE '.length)})`;
  const upTo = (first: string | bigint, final: bigint) =>
    `${from} WHERE ${rowid} BETWEEN ${first} AND ${final}${conditions} ORDER BY ${rowid}`;
  const page = connection
    .prepare(`SELECT max(id), max(octet_length(line)),
        CAST(group_concat(CASE WHEN octet_length(line) <= ${LONGEST_PAGED_LINE} THEN line END, '') AS BLOB)
      FROM (SELECT ${rowid} AS id, ${line} AS line FROM ${upTo('CAST(:das_next AS INTEGER)', last)} LIMIT ${PAGE_ROWS})`)
    .raw()
    .safeIntegers();
  while (next <= last) {
    const [reached, longest, lines] = page.all({ das_next: String(next) })[0] as [bigint | null, bigint, Buffer];
    if (reached === null) return;
    if (longest > LONGEST_PAGED_LINE) yield* byRow(connection, line, upTo(next, reached));
    else yield lines;
    next = reached + 1n;
  }
}
