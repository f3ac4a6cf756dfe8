import type { SourceContext } from '../../../model/source.ts';
import { advice } from '../advice.ts';
import type { Engine, Relation, Session, TableFacts } from '../engine.ts';
import { jsonSecrets } from '../json-secrets.ts';
import { writeCsv } from '../write-rows.ts';
import { addressOf } from './address.ts';
import { hasSnapshots, referencesOf, summaryOf, tablesOf } from './catalog.ts';
import { kindOf, type MysqlColumn, shapeOf } from './columns.ts';
import { Connection } from './connection.ts';
import { dialect } from './dialect.ts';
import { errors } from './errors.ts';
import { identifier } from './quoting.ts';
import { hexOf, RowPackets } from './row-packets.ts';
import { sample } from './sample.ts';
import { fieldFacts } from './types.ts';

export function open(context: SourceContext): Engine<MysqlColumn> {
  const address = addressOf(context);
  return {
    origin: address.origin,
    dialect,
    connect: async () => session(await Connection.open(address, context.signal), address.login.database),
    ...advice(errors, context.name),
  };
}

function session(connection: Connection, database?: string): Session<MysqlColumn> {
  return {
    tables: () => tablesOf(connection, database),
    describe: (relation, brief) => describe(connection, relation, brief),
    shape: (relation) => shapeOf(connection, relation),
    async begin({ table }) {
      // The snapshot is taken by the first read, once that has locked the table against TRUNCATE and ALTER.
      await connection.query('START TRANSACTION READ ONLY');
      return { steady: await hasSnapshots(connection, table, database) };
    },
    end: async () => void (await connection.query('ROLLBACK AND NO CHAIN NO RELEASE')),
    texts: (sql) => texts(connection, sql),
    async stream(select, emit) {
      const packets = new RowPackets(select.fields.map(({ column }) => column));
      await writeCsv(connection.csv(select.sql, packets), select, emit);
    },
    close: async () => connection.close(),
  };
}

async function texts(connection: Connection, sql: string) {
  const { rows, fields } = await connection.query(sql);
  const isBytes = fields.map((field) => kindOf(field) === 'bytes');
  return rows.map((row) => row.map((value, index) => value && (isBytes[index] ? hexOf(value) : value.toString())));
}

async function describe(connection: Connection, relation: Required<Relation>, brief: boolean): Promise<TableFacts> {
  const { columns, key } = await shapeOf(connection, relation);
  const samples = brief ? [] : await sample(connection, relation.from, columns);
  const fields = columns.map((column, index) => fieldFacts(column, samples[index] ?? {}, key.includes(column.name)));
  const asText = (field: string) => `CONVERT(${identifier(field)} USING utf8mb4)`;
  return {
    ...(await summaryOf(connection, relation.table)),
    fields,
    nestedSecrets: brief
      ? []
      : await jsonSecrets({ texts: (sql) => texts(connection, sql) }, relation.from, fields, asText),
    key,
    references: await referencesOf(connection, relation.table),
  };
}
