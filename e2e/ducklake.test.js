import { randomUUID } from 'node:crypto';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { conforms } from '../test/targets/suite.js';
import { hasDuckLake, ordersOn, TARGETS } from '../test/targets/targets.js';
import { startPostgres } from './support/postgres.js';

const loads = await hasDuckLake('postgres_scanner');
const PASSWORD = "p@ss 'word/1";

describe.skipIf(!loads)(
  loads ? 'DuckLake in PostgreSQL' : "DuckLake in PostgreSQL is skipped, as DuckDB's extensions do not load here",
  () => {
    const credentials = {};
    const target = { settings: { ...TARGETS.ducklake.settings, credentials }, paths: ['lake'], isOnServer: true };
    let server;
    const urlOf = (database, password) =>
      `postgres://lake:${encodeURIComponent(password)}@127.0.0.1:${server.port}/${database}?sslmode=disable`;

    beforeAll(async () => {
      server = await startPostgres();
      await server.query('postgres', `CREATE ROLE lake LOGIN PASSWORD $$${PASSWORD}$$`);
      return server.stop;
    });
    beforeEach(async () => {
      const database = randomUUID();
      await server.query('postgres', `CREATE DATABASE "${database}" OWNER lake`);
      credentials.catalog = urlOf(database, PASSWORD);
    });

    conforms(target);

    test('the password shows in no message', async () => {
      credentials.catalog = urlOf('postgres', `wrong ${PASSWORD}`);
      const shop = ordersOn(target);
      shop.deliver(['a', 1]);
      const { code, stdout, stderr } = await shop.cli('ingest', '--debug');
      expect([code, stderr]).toEqual([5, expect.stringContaining('password authentication failed')]);
      expect(stdout + stderr).not.toMatch(/wrong|word.1|word%2F/);
    });
  },
);
