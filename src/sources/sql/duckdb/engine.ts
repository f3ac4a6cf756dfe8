import type { SourceContext } from '../../../model/source.ts';
import { identifier, literal } from '../../../model/sql.ts';
import { exactText } from '../../duckdb/exact-text.ts';
import { streamRows } from '../../duckdb/stream-rows.ts';
import { advice, type Help, OWN_SQL } from '../advice.ts';
import { databaseFile } from '../database-file.ts';
import type { Dialect, Engine, Session } from '../engine.ts';
import { parseStamp } from '../stamp.ts';
import { tablesOf } from './catalog.ts';
import { Connection } from './connection.ts';
import { describe, type FileColumn, shapeOf } from './shape.ts';

/** The file is opened read-only whatever they say. */
const PARAMETERS = ['access_mode', 'read_only'];

const HELP: Help = [
  [/Could not set lock|used by another process/i, 'close the program that has it open for writing, or read a copy'],
  [/not a valid DuckDB|version number/i, 'check that the endpoint names a DuckDB file, of version 2.0 or older'],
  [/Permission Error|extension/, 'das reads only what is inside the file; add other files as a source of their own'],
  [/(Binder|Parser|Catalog) Error|one statement/, OWN_SQL],
];

const dialect: Dialect<FileColumn> = {
  identifier,
  text: ({ type }, value) => exactText(value, type),
  literal({ order, type }, text) {
    // A bound may lie outside the column's own type, once the lookback is taken from it.
    if (order === 'integer' || order === 'decimal') return /^-?\d+(\.\d+)?$/.test(text) ? text : literal(text);
    if (order === 'text') return literal(text);
    const stamp = parseStamp(text);
    const spelled = stamp ? stamp.local + stamp.fraction + stamp.zone : text.replace(/^(\S+)(.*) BC$/, '$1 (BC)$2');
    return `${literal(spelled)}::${type}`;
  },
  isOrdinary: ({ sql, order }) => (order === 'integer' || order === 'decimal' ? undefined : `isfinite(${sql})`),
  utcNow: "SELECT (now() AT TIME ZONE 'UTC')::VARCHAR",
  checksum: (texts) => `concat(count(*), ':', sum(md5_number_lower(to_json([${texts.join(', ')}])::VARCHAR)))`,
};

export function open(context: SourceContext): Engine<FileColumn> {
  const file = databaseFile(context, 'duckdb', PARAMETERS);
  return {
    origin: file.origin,
    dialect,
    // One query already uses every core.
    connections: 1,
    connect: async () => session(await Connection.open(file)),
    ...advice({ help: HELP }, context.name),
  };
}

function session(connection: Connection): Session<FileColumn> {
  return {
    tables: () => tablesOf(connection),
    describe: (relation, brief) => describe(connection, relation, brief),
    shape: (relation) => shapeOf(connection, relation),
    begin: () => connection.texts('BEGIN TRANSACTION READ ONLY').then(() => ({ steady: true })),
    end: async () => void (await connection.texts('ROLLBACK')),
    texts: (sql) => connection.texts(sql),
    stream({ sql, fields, from, where }, emit) {
      const [columns, fates] = [fields.map(({ column }) => column), fields.map(({ fate }) => fate)];
      return connection.using(sql, (driver) => streamRows(driver, { from: from + where, columns, fates }, emit));
    },
    close: () => connection.close(),
  };
}
