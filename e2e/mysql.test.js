import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../test/support/project.js';
import { startMysql } from './support/mysql.js';

const counting = (to) =>
  `(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${to}) SELECT i FROM n) n`;
const ITEMS = "CREATE TABLE items (id int PRIMARY KEY, name text); INSERT INTO items VALUES (1, 'a');";
const COLUMNS = { id: 'integer', name: 'varchar' };

describe.each(['mariadb', 'mysql'])('%s', (flavour) => {
  let server;
  let databases = 0;
  beforeAll(async () => {
    const mode = '--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES,TRADITIONAL,ONLY_FULL_GROUP_BY';
    server = await startMysql(flavour, { options: () => [mode], env: { TZ: 'Europe/Berlin' } });
    await server.query(undefined, "DELETE FROM mysql.user WHERE user = ''; FLUSH PRIVILEGES");
  });
  afterAll(() => server?.stop());

  /** Its SQL is run with no strictness, in UTC. */
  async function shopWith(setUp, url = server.url) {
    const database = `shop${++databases}`;
    await server.createDatabase(database);
    const source = (sql) =>
      server.query(database, `SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'; ${sql}`);
    await source(setUp);
    const shop = project({ url: url(database) });
    const contract = (table) => parse(shop.read(`contracts/shop/${table}.odcs.yaml`));
    const current = (table, columns) => shop.sql(`SELECT ${columns} FROM das_shop.${table}__current ORDER BY 1`);
    return { ...shop, database, source, current, written: contract, schema: (table) => contract(table).schema[0] };
  }

  test('bootstrap finds keys, foreign keys, comments, views and sizes', async () => {
    const shop = await shopWith(`
      CREATE TABLE \`order\` (day date, no int COMMENT 'Counts up', hidden int INVISIBLE, code varchar(9), PRIMARY KEY (no, day)) COMMENT 'Sales';
      CREATE TABLE \`Line's \`\`é\` (a int NOT NULL UNIQUE, no int, day date, FOREIGN KEY (no, day) REFERENCES \`order\` (no, day));
      CREATE TABLE loose (a int UNIQUE); CREATE TABLE hashed (a int PRIMARY KEY) ENGINE MEMORY;
      CREATE VIEW totals AS SELECT count(*) AS n, sum(no) AS total, avg(no) AS mean FROM \`order\`;
      INSERT INTO \`order\` VALUES ('2024-01-01', 1, 'x'); ANALYZE TABLE \`order\``);
    const found = Object.fromEntries((await shop.bootstrap()).map((resource) => [resource.name, resource]));
    expect(found).toMatchObject({
      order: { key: ['no', 'day'], columns: 4, rows: 1, bytes: 16_384 },
      "Line's `é": { key: ['a'] },
      loose: { key: [] },
      hashed: { key: ['a'] },
    });
    expect(shop.schema('order')).toMatchObject({
      description: 'Sales',
      properties: [{}, { description: 'Counts up' }, { name: 'hidden' }, { logicalTypeOptions: { maxLength: 9 } }],
    });
    expect(shop.written('order').customProperties[0].value).toEqual({ table: 'order' });
    expect(shop.read(found["Line's `é"].file)).toMatch(/refers to order.no,order.day|to:\s+- order.no\s+- order.day/);
    expect(shop.schema('totals')).toMatchObject({ physicalType: 'view' });
    expect(shop.schema('totals').description).toBeUndefined();
    expect((await shop.ingest()).problems).toEqual([]);
  });

  test('with no database in the URL, all that the user may read is offered', async () => {
    const user = `partial${databases}`;
    const shop = await shopWith(
      `${ITEMS} CREATE TABLE other (id int); CREATE USER ${user}; GRANT SELECT (id) ON items TO ${user}`,
      () => `mysql://${user}@127.0.0.1:${server.port}`,
    );
    expect(await shop.bootstrap()).toMatchObject([{ name: `${shop.database}.items`, columns: 1 }]);
    expect(await shop.land()).toMatchObject({ problems: [], counts: { landed: 1 } });
  });

  test("the hour that comes twice loses no row, and a filter is in the server's zone", async () => {
    const shop = await shopWith(`CREATE TABLE items (id int PRIMARY KEY, stamp timestamp NULL, KEY (stamp));
      INSERT INTO items VALUES (0, '2024-10-26 12:00:00');
      INSERT INTO items SELECT i, TIMESTAMP'2024-10-26 23:30:00' + INTERVAL 10 * i MINUTE FROM ${counting(8)}`);
    const options = { key: ['id'], cursor: 'stamp', lookback: 0, filter: 'hour(stamp) IN (2, 14)' };
    shop.contract('items', { id: 'integer', stamp: 'timestamptz' }, options);
    expect((await shop.ingest()).counts).toMatchObject({ new: 7 });
    // At 02:10 in Berlin, after the last row's 02:50.
    await shop.source("INSERT INTO items VALUES (9, '2024-10-27 01:10:00')");
    expect((await shop.ingest()).counts).toMatchObject({ new: 1 });
    expect((await shop.current('items', 'id, stamp::VARCHAR')).at(-1)).toEqual([9, '2024-10-27 01:10:00+00']);
  });

  test.for([
    ['datetime', 'timestamp'],
    ['timestamp', 'timestamptz'],
  ])('a zero %s is a violation until the contract says NULL, and then always read', async ([declared, type]) => {
    const shop =
      await shopWith(`CREATE TABLE items (id int PRIMARY KEY, name text, stamp ${declared} NOT NULL DEFAULT 0);
      INSERT INTO items VALUES (1, 'a', 0), (2, 'a', '2024-01-01')`);
    const options = { key: ['id'], cursor: 'stamp' };
    shop.contract('items', { ...COLUMNS, stamp: type }, options);
    expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS601' }]);
    shop.contract('items', { ...COLUMNS, stamp: { type, das: { null_values: ['0000-00-00 00:00:00'] } } }, options);
    await shop.ingest();
    await shop.source("UPDATE items SET name = 'b' WHERE id = 1");
    expect(await shop.ingest()).toMatchObject({ problems: [], counts: { changed: 1 } });
  });

  test.for([
    ['date NOT NULL', "ELT(1 + i % 4, '0000-00-00', '2024-00-00', '2024-02-30', DATE'2024-01-01' + INTERVAL i DAY)"],
    [
      'timestamp NULL',
      "ELT(1 + i % 5, '0000-00-00', TIMESTAMP'2024-10-26 23:30:00' + INTERVAL 4 * i MINUTE, '2024-10-27 01:10')",
    ],
    ['varchar(9) CHARSET latin1', "CONCAT(ELT(1 + i % 4, 'a', 'Ä', 'A''', '\\\\'), i % 7)"],
    ['binary(16)', 'UNHEX(LEFT(SHA2(i, 256), 32))'],
    ['bigint unsigned', '18446744073709551615 - i'],
  ])('slices by a %s hold every row once', async ([type, value]) => {
    const shop = await shopWith(`CREATE TABLE items (id int, cut ${type}, KEY (cut));
      INSERT INTO items SELECT i, ${value} FROM ${counting(40)}; ANALYZE TABLE items`);
    shop.contract('items', { id: 'integer' }, { slices: { rows: 4 } });
    expect(await shop.ingest()).toMatchObject({ problems: [], counts: { landed: 40 } });
    const [[ids, slices]] = await shop.sql(
      'SELECT count(DISTINCT id)::INT, count(DISTINCT _slice)::INT FROM das_shop.items',
    );
    expect(ids).toBe(40);
    expect(slices).toBeGreaterThan(2);
  });

  test('a table with no snapshots is not cut by a column that rows can move along', async () => {
    const shop = await shopWith(
      `CREATE TABLE items (id int, KEY (id)) ENGINE MyISAM; INSERT INTO items SELECT i FROM ${counting(9)}`,
    );
    shop.contract('items', { id: 'integer' }, { slices: { rows: 2 } });
    expect(JSON.parse((await shop.cli('plan', '--json')).stdout).resources).toMatchObject([{ slicesToDo: 1 }]);
    expect((await shop.land()).resources[0].notices).toContainEqual(expect.stringContaining('read in one piece'));
  });

  test.for([{}, { spec_ref: { query: 'SELECT * FROM items' } }])(
    'a byte with no character stops the read: %j',
    async (options) => {
      const shop = await shopWith(
        "CREATE TABLE items (id int, name text CHARSET cp1250); INSERT INTO items VALUES (1, '?'), (2, x'4181')",
      );
      shop.contract('items', COLUMNS, options);
      expect((await shop.land()).problems).toMatchObject([{ code: 'DAS603', place: expect.stringMatching(/row 2$/) }]);
    },
  );

  test('a value that spans packets arrives whole', async () => {
    const shop = await shopWith(
      "CREATE TABLE items (name longtext, id int); INSERT INTO items VALUES (REPEAT('é', 8500000), 7)",
    );
    shop.contract('items', COLUMNS);
    expect((await shop.ingest()).problems).toEqual([]);
    expect(await shop.current('items', "id, name = repeat('é', 8500000)")).toEqual([[7, true]]);
  });

  test('neither a query nor a filter writes', async () => {
    const shop = await shopWith(`${ITEMS} CREATE TABLE log (id int) ENGINE MyISAM;
      CREATE FUNCTION noted() RETURNS int BEGIN INSERT INTO log VALUES (1); RETURN 1; END`);
    for (const options of [
      { spec_ref: { query: 'DELETE FROM items' } },
      { filter: 'noted() = 1' },
      { filter: 'true); DELETE FROM items; SELECT (1' },
    ]) {
      shop.contract('items', COLUMNS, options);
      expect((await shop.land()).exitCode).toBe(5);
    }
    expect(await shop.source('SELECT id FROM items UNION ALL SELECT id FROM log')).toEqual([{ id: 1 }]);
  });

  test('a slow sink pauses the server, and an interrupt ends the read', async () => {
    const shop = await shopWith(`CREATE TABLE n AS SELECT i FROM ${counting(1000)};
      CREATE VIEW items AS SELECT a.i AS id, REPEAT('x', 1000) AS name FROM n a, n b`);
    shop.contract('items', COLUMNS);
    shop.write('contracts/shop/_source.yml', `${shop.read('contracts/shop/_source.yml')}rows_per_second: 100\n`);
    const sent = async () => Number((await shop.source("SHOW GLOBAL STATUS LIKE 'Bytes_sent'"))[0].Value);
    const [before, interrupt] = [await sent(), new AbortController()];
    let landing;
    await new Promise((resolve) => {
      landing = shop.land({ signal: interrupt.signal, onProgress: ({ rows }) => rows && resolve() });
    });
    await sleep(500);
    expect((await sent()) - before).toBeLessThan(20e6);
    interrupt.abort();
    expect((await landing).exitCode).toBe(130);
  });
});
