import type { SourceContext } from '../../../model/source.ts';
import { identifier } from '../../../model/sql.ts';
import { advice, type Help, OWN_SQL } from '../advice.ts';
import { databaseFile } from '../database-file.ts';
import type { Engine, Relation, Session, TableFacts } from '../engine.ts';
import { jsonSecrets } from '../json-secrets.ts';
import { writeCsv } from '../write-rows.ts';
import { bytesOf, referencesOf, type SqliteColumn, shapeOf, storageOf, tablesOf } from './catalog.ts';
import { Connection } from './connection.ts';
import { csvChunks } from './csv-chunks.ts';
import { dialect } from './dialect.ts';
import { type Sort, sample } from './sample.ts';
import { fieldFacts } from './types.ts';

/** The file is opened read-only whatever `mode` says. */
const PARAMETERS = ['immutable', 'timeout', 'uri', 'mode', 'cache', 'check_same_thread'];

const HELP: Help = [
  [/not a database/, 'check that the endpoint names a SQLite file, and not an encrypted one'],
  [/malformed/, 'the file is damaged, or was copied while in use; copy it again with `sqlite3 FILE .backup`'],
  [/is locked/, 'another program is writing to it; run the same command again, or wait longer with ?timeout=SECONDS'],
  [
    /readonly|unable to open/i,
    'check the permissions. A WAL file also needs a writable folder or, if nothing changes it, ?immutable=1',
  ],
  [/no such|syntax error/, OWN_SQL],
];

export function open(context: SourceContext): Engine<SqliteColumn> {
  const file = databaseFile(context, 'sqlite', PARAMETERS);
  return {
    origin: file.origin,
    dialect,
    // The driver works on the main thread, so a second connection would only take turns with the first.
    connections: 1,
    connect: async () => session(await Connection.open(file, context.signal)),
    // No error is transient: the connection has waited for a writer already.
    ...advice({ help: HELP }, context.name),
  };
}

function session(connection: Connection): Session<SqliteColumn> {
  let rowid: string | undefined;
  return {
    tables: () => tablesOf(connection),
    describe: (relation, brief) => describe(connection, relation, brief),
    shape: (relation) => shapeOf(connection, relation),
    async begin({ table }) {
      await connection.begin();
      rowid = table && (await storageOf(connection, table)).rowid;
      return { steady: true };
    },
    end: async () => connection.end(),
    texts: (sql) => connection.texts(sql),
    stream: async (select, emit) => void (await writeCsv(csvChunks(connection, select, rowid), select, emit)),
    close: async () => connection.close(),
  };
}

async function describe(connection: Connection, relation: Required<Relation>, brief: boolean): Promise<TableFacts> {
  const { table, from } = relation;
  const { columns, key, rows } = await shapeOf(connection, relation);
  const samples = brief ? [] : await sample(connection, from, columns);
  const sorts = (index: number) => samples[index] ?? new Set<Sort>();
  const fields = columns.map((column, index) => fieldFacts(column, sorts(index), key.includes(column.name)));
  const gap = columns.find(({ name }, index) => key.includes(name) && sorts(index).has('null'));
  return {
    kind: (await storageOf(connection, table)).kind === 'view' ? 'view' : 'table',
    rows,
    bytes: await bytesOf(connection, table),
    fields,
    nestedSecrets: brief ? [] : await jsonSecrets(connection, from, fields, identifier),
    key: gap ? [] : key,
    references: await referencesOf(connection, table),
    notices: gap ? [`its primary key ${gap.name} holds NULL, so the contract has no key`] : [],
  };
}
