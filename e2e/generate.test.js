import { readdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import * as das from '../src/index.ts';
import { compile, judgesOf, mustIngest, ODD_TABLE, richShop, rowsOf, typedRows } from '../test/support/generated.js';
import { project } from '../test/support/project.js';
import { corpusFile, NO_CORPUS } from './support/corpus.js';
import { startMysql } from './support/mysql.js';
import { startPostgres } from './support/postgres.js';

const quotedBy = (mark) => (name) => mark + name.replaceAll(mark, mark + mark) + mark;
const mysqlEngine = (server) => ({
  dialect: 'mysql',
  quote: quotedBy('`'),
  reset: () => server.query(undefined, 'DROP SCHEMA IF EXISTS das_shop'),
  query: (sql) => server.query(undefined, sql),
  literal: (value, type) =>
    typeof value === 'boolean'
      ? value
      : `'${textOf(type === 'TIMESTAMP WITH TIME ZONE' ? value.replace('+00', '') : value).replace(/['\\]/g, '\\$&')}'`,
});
const textOf = (value) => (typeof value === 'object' ? JSON.stringify(value) : String(value));

const servers = [];
const engines = {};
beforeAll(async () => {
  servers.push(...(await Promise.all([startPostgres(), startMysql('mariadb'), startMysql('mysql')])));
  const [postgres, mariadb, mysql] = servers;
  const duckdb = await (await DuckDBInstance.create()).connect();
  const standard = (dialect, query, literal) => ({
    ...{ dialect, query, literal, quote: quotedBy('"') },
    reset: () => query('DROP SCHEMA IF EXISTS das_shop CASCADE'),
  });
  const text = (value) => quotedBy("'")(textOf(value));
  Object.assign(engines, {
    duckdb: standard(
      'duckdb',
      async (sql) => (await duckdb.runAndReadAll(sql)).getRowObjectsJson(),
      (value, type) => text(value) + (typeof value === 'object' ? `::JSON::${type}` : ''),
    ),
    postgres: standard(
      'postgres',
      (sql) => postgres.query('postgres', sql),
      (value, type) =>
        text(type === 'BLOB' ? '\\x00' : Array.isArray(value) ? `{${value.map((item) => item ?? 'NULL')}}` : value),
    ),
    mariadb: mysqlEngine(mariadb),
    mysql: mysqlEngine(mysql),
  });
});
afterAll(() => Promise.all(servers.map((server) => server.stop())));

/** Runs the DDL, and gives the names of the tables that the engine then has. */
async function createIn(engine, shop, { times = 1, selectors } = {}) {
  await engine.reset();
  const files = await das.generateFiles(shop.workspace(), 'sql', { dialect: engine.dialect, selectors });
  for (let time = 0; time < times; time++) for (const { text } of files) await engine.query(text);
  const tables = await engine.query(
    "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = 'das_shop' AND table_type = 'BASE TABLE'",
  );
  return tables.map(({ name }) => name);
}

async function copyRows(engine, shop, table) {
  const { columns, rows } = await das.query(shop.workspace(), `FROM das_shop.${quotedBy('"')(table)}`);
  const cell = (value, index) => (value === null ? 'NULL' : engine.literal(value, columns[index].type));
  await engine.query(`INSERT INTO das_shop.${engine.quote(table)} VALUES ${rows.map((row) => `(${row.map(cell)})`)}`);
}

test("each engine holds das's rows with every digit, and its views agree with das's", async () => {
  const shop = await richShop();
  const tables = ['types', ODD_TABLE, 'orders', 'order_lines', 'log'];
  const versions = (rows) =>
    rows.map((row) => `${row._row_hash} ${row._load_id} ${row._seq} ${Boolean(row._valid_to)}`).sort();
  const exact = [
    'a_bigint',
    'a_hugeint',
    'a_ubigint',
    'a_decimal_12_2_',
    'a_decimal_38_38_',
    'a_timestamp_ns',
    'a_varchar',
    'a_varchar_2_',
    'a_float',
  ];
  const digits = (rows) =>
    rows
      .map((row) => exact.map((name) => String(name === 'a_float' ? Math.fround(row[name]) : row[name])).join())
      .sort();
  for (const [name, engine] of Object.entries(engines)) {
    expect((await createIn(engine, shop, { times: 2 })).sort(), name).toEqual(tables.toSorted());
    for (const table of tables) {
      await copyRows(engine, shop, table);
      for (const view of [`${table}__current`, `${table}__history`]) {
        const theirs = await engine.query(`SELECT * FROM das_shop.${engine.quote(view)}`);
        expect(versions(theirs), `${name}: ${view}`).toEqual(versions(await rowsOf(shop, view)));
      }
    }
    expect(digits(await engine.query('SELECT * FROM das_shop.types')), name).toEqual(
      digits(await rowsOf(shop, 'types')),
    );
  }
});

test("wide tables fit MySQL's limits on a row", async () => {
  const shop = project();
  const wide = (count, type) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`c${index}`, type]));
  shop.contract('long_texts', wide(30, 'varchar(4000)'));
  shop.contract('short_texts', wide(150, 'varchar(40)'));
  shop.contract('many_texts', wide(600, 'varchar'));
  for (const engine of [engines.mariadb, engines.mysql]) {
    expect(await createIn(engine, shop)).toHaveLength(3);
    await engine.query(
      `INSERT INTO das_shop.short_texts VALUES (${Array(150).fill("repeat('😀', 40)")}, ${Array(7).fill('NULL')})`,
    );
  }
});

async function expectRunnable(shop, count, loaded) {
  const judges = await judgesOf(shop);
  const typed = [];
  for (const table of loaded) {
    const { type, verdicts } = judges.get(table);
    const rows = await rowsOf(shop, `${table}__history`);
    const [key] = Object.keys(rows[0]);
    expect(rows.filter((row) => verdicts(row).includes(false))).toEqual([]);
    for (const bad of [null, true]) expect(verdicts({ ...rows[0], [key]: bad })).toEqual([false, false]);
    typed.push([type, rows.slice(0, 20)]);
  }
  shop.write('code/use.ts', typedRows(typed));
  expect(await compile(shop.root, ['code/use.ts'], '--noEmit', '--skipLibCheck')).toBe('');
  for (const engine of [engines.duckdb, engines.postgres, engines.mariadb]) {
    expect(await createIn(engine, shop)).toHaveLength(count);
    for (const table of loaded) await copyRows(engine, shop, table);
  }
}

test.skipIf(NO_CORPUS)('the code for Chinook runs (needs DAS_CORPUS)', async () => {
  const shop = project({ url: `sqlite:///${corpusFile('sql/Chinook_Sqlite.sqlite')}` });
  await shop.bootstrap();
  await mustIngest(shop);
  await expectRunnable(
    shop,
    11,
    readdirSync(shop.path('contracts/shop')).flatMap((file) => /(.*)\.odcs/.exec(file)?.[1] ?? []),
  );
});

const SAMPLES = {
  string: 'A',
  integer: 1,
  number: 1,
  boolean: true,
  date: '2024-01-02',
  time: '10:00:00',
  timestamp: '2024-01-02 10:00:00',
};

test.skipIf(NO_CORPUS).each([
  ['s4-API_BUSINESS_PARTNER.xml', 52, 'a_business_partner'],
  ['s4-API_PRODUCT_SRV.xml', 32, 'a_product'],
])('the code for %s runs (needs DAS_CORPUS)', async (spec, count, table) => {
  const shop = project({ url: 'http://127.0.0.1:9', type: 'odata' });
  await shop.bootstrap({ spec: corpusFile(`odata/${spec}`) });
  // The corpus has no rows of these services, so one comes from a file.
  const file = `contracts/shop/${table}.odcs.yaml`;
  const contract = parse(shop.read(file));
  const sample = ({ physicalName, logicalType, physicalType }) => [
    physicalName,
    { uuid: '0'.repeat(32), timestamptz: '2024-01-02T10:00:00Z' }[physicalType] ?? SAMPLES[logicalType],
  ];
  shop.write('data/row.jsonl', JSON.stringify(Object.fromEntries(contract.schema[0].properties.map(sample))));
  shop.write(
    file,
    stringify({ ...contract, customProperties: [{ property: 'das.spec_ref', value: { path: 'row.jsonl' } }] }),
  );
  shop.write('contracts/shop/_source.yml', 'type: filesystem\nendpoint: ./data\n');
  expect((await shop.ingest({ selectors: [`shop.${table}`] })).problems).toEqual([]);
  await expectRunnable(shop, count, [table]);
});
