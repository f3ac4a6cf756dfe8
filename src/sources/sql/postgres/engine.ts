import { failure } from '../../../model/problem.ts';
import type { SourceContext } from '../../../model/source.ts';
import { advice } from '../advice.ts';
import type { Engine, Session } from '../engine.ts';
import { writeCsv } from '../write-rows.ts';
import { addressOf } from './address.ts';
import { beginRead, joinRead } from './begin-read.ts';
import { type CatalogColumn, catalog } from './catalog.ts';
import { Connection } from './connection.ts';
import { describe } from './describe.ts';
import { dialect } from './dialect.ts';
import { errors } from './errors.ts';
import { shapeOf } from './shape.ts';

export function open(context: SourceContext): Engine<CatalogColumn> {
  const { origin, tries } = addressOf(context);
  return {
    origin,
    dialect,
    connect: async () => session(await Connection.open(tries, context.signal)),
    ...advice(errors, context.name),
  };
}

/** An array is selected as JSON, and lands as that. */
const asJson = ({ dimensions }: CatalogColumn) => (dimensions ? (json: string) => json : undefined);

function session(connection: Connection): Session<CatalogColumn> {
  return {
    tables: catalog(connection).tables,
    describe: ({ from }, brief) => describe(connection, from, brief),
    shape: (relation) => shapeOf(connection, relation),
    begin: (relation) => beginRead(connection, relation).then(() => ({ steady: true })),
    share: async () => (await connection.query('SELECT pg_export_snapshot() AS name')).rows[0].name,
    join: (relation, snapshot) => joinRead(connection, relation, snapshot),
    end: () => connection.run('ROLLBACK'),
    texts: (sql) => connection.texts(sql),
    async stream(select, emit) {
      // COPY takes several statements, so one with a user's text must first pass as exactly one.
      if (select.where || select.from.startsWith('(')) await connection.rows(`${select.sql} LIMIT 0`);
      let received = 0;
      const sent = await connection.copy(select.sql, async (chunks) => {
        received = await writeCsv(chunks, select, emit, asJson);
      });
      if (sent !== received) throw failure('sourceFailed', `the server sent ${sent} rows, and ${received} arrived`);
    },
    close: () => connection.close(),
  };
}
