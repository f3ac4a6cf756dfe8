import { afterAll, beforeAll } from 'vitest';
import { startMongo } from '../support/mongo.js';
import { startPostgres } from '../support/postgres.js';

/** Starts a server for the file's tests, and gives a function that makes a new database on it. */
function databases(start, open) {
  let server;
  let made = 0;
  beforeAll(async () => {
    server = await start();
  });
  afterAll(() => server?.stop());
  return () => open(server, `db${++made}`);
}

export const postgresDatabases = () =>
  databases(startPostgres, async (server, name) => {
    await server.createDatabase(name);
    const sql = async (text) => (await server.query(name, text)).map((row) => Object.values(row));
    return { url: server.url(name), sql, connect: () => server.connect(name) };
  });

export const mongoDatabases = () =>
  databases(startMongo, (server, name) => ({ url: server.url(name), database: server.database(name) }));
