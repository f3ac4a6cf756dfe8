import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { contractsOf, dasProperty } from './support/compare.js';
import { NO_CORPUS, odcsErrors } from './support/corpus.js';
import { shopOn, usePostgres } from './support/shop.js';

const server = usePostgres();

/** Bootstraps and ingests everything, and gives each contract's schema by its table's name. */
async function arrives(shop, rows) {
  expect((await shop.bootstrap()).flatMap(({ problems }) => problems)).toEqual([]);
  const contracts = contractsOf(shop.root);
  if (!NO_CORPUS) expect(odcsErrors(contracts)).toEqual([]);
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.compare()).toMatchObject({ rows, differences: [] });
  return Object.fromEntries(contracts.map(({ schema: [table] }) => [table.name, table]));
}

const names = ({ properties }) => properties.map(({ name }) => name);

test('keys, comments, limits and foreign keys come from the catalog', async () => {
  const shop = await shopOn(
    server,
    `CREATE SCHEMA sales; CREATE DOMAIN label AS varchar(8) NOT NULL;
     CREATE TABLE sales."Orders" ("Year" int, "OrderNo" int, gone int, name label, PRIMARY KEY ("OrderNo", "Year"));
     ALTER TABLE sales."Orders" DROP gone;
     CREATE TABLE twins ("Id" int UNIQUE, "ID" int UNIQUE);
     CREATE TABLE lines (id int PRIMARY KEY, parent int REFERENCES lines, y int, o int, twin int REFERENCES twins ("ID"),
       twice int GENERATED ALWAYS AS (id * 2) STORED, FOREIGN KEY (o, y) REFERENCES sales."Orders");
     COMMENT ON TABLE lines IS E'One: "line"\\n# of an order'; COMMENT ON COLUMN lines.y IS 'no';
     INSERT INTO sales."Orders" VALUES (2026, 1, 'a'), (2027, 1, 'b'); INSERT INTO lines VALUES (1, 1, 2026, 1)`,
  );
  const { sales_orders, lines, twins } = await arrives(shop, 3);
  expect(sales_orders.properties).toMatchObject([
    { name: 'year', physicalName: 'Year', primaryKey: true, primaryKeyPosition: 2 },
    { name: 'order_no', primaryKey: true, primaryKeyPosition: 1 },
    { name: 'name', required: true, logicalTypeOptions: { maxLength: 8 } },
  ]);
  expect(lines.description).toBe('One: "line"\n# of an order');
  expect(lines.properties[2].description).toBe('no');
  expect(names(twins)).toEqual(['id', 'id_2']);
  expect(lines.relationships).toEqual([
    { type: 'foreignKey', from: 'lines.parent', to: 'lines.id' },
    { type: 'foreignKey', from: ['lines.o', 'lines.y'], to: ['sales_orders.order_no', 'sales_orders.year'] },
    { type: 'foreignKey', from: 'lines.twin', to: 'twins.id_2' },
  ]);
});

test('a partitioned table is one resource, and views of both kinds are read', async () => {
  const shop = await shopOn(
    server,
    `CREATE TABLE events (id int PRIMARY KEY) PARTITION BY RANGE (id);
     CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (10); CREATE TABLE late PARTITION OF events DEFAULT;
     CREATE TABLE notes (event int REFERENCES events); INSERT INTO events VALUES (1), (11);
     CREATE VIEW halves AS SELECT id / 2.0 AS half FROM events; CREATE MATERIALIZED VIEW total AS SELECT sum(id) FROM events;
     CREATE EXTENSION pg_buffercache`,
  );
  const tables = await arrives(shop, 5);
  expect(Object.keys(tables)).toEqual(['events', 'halves', 'notes', 'total']);
  expect(tables.notes.relationships).toEqual([{ type: 'foreignKey', from: 'notes.event', to: 'events.id' }]);
  expect(tables.total.physicalType).toBe('view');
});

test('a view may hold NULL in a domain that forbids it', async () => {
  const shop = await shopOn(
    server,
    `CREATE DOMAIN label AS text NOT NULL; CREATE TABLE labels (name label);
     CREATE VIEW joined AS SELECT name FROM (SELECT 1) AS one LEFT JOIN labels ON true`,
  );
  await shop.bootstrap({ include: ['joined'] });
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('FROM das_shop.joined__current SELECT name')).toEqual([[null]]);
});

test('a table of 1,600 columns, the most that PostgreSQL allows, arrives', async () => {
  const values = ['1', "'a'::text", '1.5::numeric(4,2)', 'current_date'];
  const columns = Array.from({ length: 1600 }, (_, index) => `${values[index % values.length]} AS c${index}`);
  await arrives(await shopOn(server, `CREATE TABLE wide AS SELECT ${columns}`), 1);
});

test('a key that inheriting tables repeat is no key', async () => {
  const shop = await shopOn(
    server,
    `CREATE TABLE repeated (id int PRIMARY KEY); CREATE TABLE repeated_more () INHERITS (repeated);
     CREATE TABLE spread (id int PRIMARY KEY); CREATE TABLE spread_more () INHERITS (spread);
     INSERT INTO repeated VALUES (1); INSERT INTO repeated_more VALUES (1); INSERT INTO spread VALUES (1); INSERT INTO spread_more VALUES (2)`,
  );
  const { repeated, spread } = await arrives(shop, 6);
  expect([repeated, spread].map(({ properties }) => properties[0].primaryKey)).toEqual([undefined, true]);
});

test('a user gets the tables and columns that it is granted, and a lost grant is loud', async () => {
  const url = (database) => `postgres://reader:secret-word@127.0.0.1:${server.port}/${database}`;
  const shop = await shopOn(
    server,
    `CREATE ROLE reader LOGIN PASSWORD 'secret-word'; CREATE SCHEMA closed; CREATE TABLE closed.t (id int); GRANT SELECT ON closed.t TO reader;
     CREATE TABLE hidden (id int); CREATE TABLE people (id int PRIMARY KEY, name text, salary numeric);
     CREATE TABLE halves (a int, b int, PRIMARY KEY (a, b)); GRANT SELECT (a) ON halves TO reader; INSERT INTO halves VALUES (1, 1), (1, 2);
     GRANT SELECT (id, name) ON people TO reader; INSERT INTO people VALUES (1, 'a', 2)`,
    { url },
  );
  const tables = await arrives(shop, 3);
  expect(Object.values(tables).map(names)).toEqual([['a'], ['id', 'name']]);
  await shop.source('ALTER TABLE halves ENABLE ROW LEVEL SECURITY; CREATE POLICY firsts ON halves USING (b = 1)');
  expect((await shop.ingest({ selectors: ['shop.halves'] })).counts).toMatchObject({ landed: 1, deleted: 1 });
  await shop.source('REVOKE SELECT (name) ON people FROM reader');
  expect((await shop.ingest()).exitCode).toBe(6);
  await shop.source('REVOKE ALL ON people FROM reader');
  expect((await shop.ingest()).problems[0].message).toContain('permission denied for table people');
  expect(await shop.sql('SELECT name FROM das_shop.people__current')).toEqual([['a']]);
});

test('awkward names stay distinct and all work', async () => {
  const tables = [
    'order',
    'Order',
    'x',
    'x__current',
    '../x',
    'a.b',
    'q"uo\'te',
    '日本語',
    '1st',
    '%',
    'on',
    'two\nlines',
    'g[1]*',
    '_source',
    `${'l'.repeat(62)}1`,
    `${'l'.repeat(62)}2`,
  ];
  const columns = [
    'a!b',
    'a%b',
    'Id',
    'ID',
    '_deleted',
    '_data',
    'select',
    ' ',
    'a"b',
    "a'b",
    'a/b~',
    '$.a',
    'größe',
    'null',
    '1',
    '__proto__',
    'value',
    'back\\slash',
    '{{ x }}',
  ];
  const quoted = (name) => `"${name.replaceAll('"', '""')}"`;
  const shop = await shopOn(
    server,
    `${tables.map((name, index) => `CREATE TABLE ${quoted(name)} AS SELECT ${index} AS id;`).join('')}
     CREATE SCHEMA a; CREATE TABLE a.b (id int PRIMARY KEY); INSERT INTO a.b VALUES (-1);
     CREATE TABLE wide AS SELECT ${columns.map((name, index) => `${index}.5 AS ${quoted(name)}`)};
     CREATE TABLE "注文" (id int REFERENCES a.b); CREATE TABLE child (id int REFERENCES a.b)`,
  );
  const arrived = await arrives(shop, tables.length + 2);
  expect(Object.keys(arrived)).toHaveLength(tables.length + 4);
  expect(arrived.wide.properties.map(({ physicalName }) => physicalName)).toEqual(columns);
  const [target] = arrived.child.relationships[0].to.split('.');
  expect(await shop.sql(`SELECT id FROM das_shop.${target}__current`)).toEqual([[-1]]);
  expect(new Set((await shop.bootstrap()).map(({ outcome }) => outcome))).toEqual(new Set(['exists']));
});

test('one table that cannot be described does not stop the others', async () => {
  const shop = await shopOn(
    server,
    `CREATE TABLE bare (); CREATE VIEW broken AS SELECT 1.0 / n AS ratio FROM generate_series(0, 1) n;
     CREATE MATERIALIZED VIEW unfilled AS SELECT 1.5 AS v WITH NO DATA`,
  );
  expect((await shop.bootstrap()).map(({ outcome }) => outcome)).toEqual(['failed', 'failed', 'written']);
  expect(await shop.ingest()).toMatchObject({
    exitCode: 5,
    problems: [{ help: expect.stringContaining('refresh it') }],
  });
  // Listing reads no values.
  expect((await shop.bootstrap({ list: true })).flatMap(({ problems }) => problems)).toEqual([]);
});

test.for([
  ['', 'id int'],
  [' beside an excluded secret', 'id int, api_token text'],
])('the suggested cursor works once it is uncommented%s', async ([, columns]) => {
  const shop = await shopOn(
    server,
    `CREATE TABLE t (${columns}, price_changed_at timestamptz, "UpdatedAt" timestamptz, PRIMARY KEY (id));
     INSERT INTO t (id, "UpdatedAt") VALUES (1, '2020-01-01'), (2, '2021-01-01')`,
  );
  await shop.bootstrap();
  const cursor = () => dasProperty(contractsOf(shop.root)[0], 'cursor');
  expect(cursor()).toBeUndefined();
  const file = 'contracts/shop/t.odcs.yaml';
  shop.write(file, shop.read(file).replace(/# (- property: das\.cursor\n *)# /, '$1'));
  expect(cursor()).toBe('updated_at');
  await shop.ingest();
  expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 1 } });
});

test('--list writes nothing, the choice is saved, and an edited contract is kept', async () => {
  const shop = await shopOn(
    server,
    `CREATE SCHEMA crm; CREATE TABLE crm.leads (id int); CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE orders_tmp (id int);
     CREATE TABLE other (id int); INSERT INTO orders SELECT generate_series(1, 1234); ANALYZE orders`,
  );
  const files = () => readdirSync(shop.path('contracts/shop')).sort();
  const bootstrap = (...args) => shop.cli('contract', 'bootstrap', 'shop', ...args);
  expect((await bootstrap('--list')).stdout).toMatch(/^orders +1,234 +[\d,]+ +1 +id/m);
  expect(files()).toEqual(['_source.yml']);
  expect((await bootstrap('--include', 'nothing*')).code).toBe(2);

  await bootstrap('--include', 'orders*', '--include', 'crm.*', '--exclude', '*_tmp');
  expect(files()).toEqual(['_fields.json', '_source.yml', 'crm_leads.odcs.yaml', 'orders.odcs.yaml']);
  const edited = `# mine\n${shop.read('contracts/shop/orders.odcs.yaml')}`;
  shop.write('contracts/shop/orders.odcs.yaml', edited);
  shop.write('contracts/shop/crm_leads.odcs.yaml', 'broken: [');
  await shop.source('ALTER TABLE orders ADD note text; CREATE TABLE orders_new (id int)');
  await bootstrap();
  expect(files()).toEqual([
    '_fields.json',
    '_source.yml',
    'crm_leads.odcs.yaml',
    'orders.odcs.yaml',
    'orders_new.odcs.yaml',
  ]);
  expect(shop.read('contracts/shop/orders.odcs.yaml')).toBe(edited);
  expect(shop.read('contracts/shop/crm_leads.odcs.yaml')).toBe('broken: [');
});

test('a contract without das.spec_ref finds its table in any case, and a dropped table is named', async () => {
  const shop = await shopOn(server, 'CREATE TABLE "Orders" AS SELECT 1 AS "ID"');
  shop.contract('orders', { id: 'integer' });
  expect((await shop.ingest()).counts).toMatchObject({ new: 1 });
  await shop.source('ALTER TABLE "Orders" RENAME TO orders2');
  expect(await shop.ingest()).toMatchObject({ exitCode: 5, problems: [{ help: 'did you mean orders2?' }] });
});

test('a secret inside JSON, or inside a list of it, is excluded', async () => {
  const login = `'{"user": "u", "password": "hunter2"}'::jsonb`;
  const shop = await shopOn(server, `CREATE TABLE links AS SELECT ${login} AS one, ARRAY[${login}] AS several`);
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  const [row] = await shop.sql('SELECT one::VARCHAR, several[1]::VARCHAR FROM das_shop.links__current');
  expect(row.map((json) => JSON.parse(json))).toEqual([{ user: 'u' }, { user: 'u' }]);
});

test('--update follows ALTER TABLE, and the next ingest takes it', async () => {
  const shop = await shopOn(
    server,
    `CREATE TABLE orders (id int PRIMARY KEY, code varchar(2) NOT NULL, net numeric(6,2), fax text, day date);
     INSERT INTO orders VALUES (1, 'ab', 1.50, 'x', '2026-01-02')`,
  );
  await arrives(shop, 1);
  await shop.source(`ALTER TABLE orders ALTER id TYPE bigint, ALTER code TYPE varchar(9), ALTER code DROP NOT NULL,
      ALTER net TYPE numeric(12,3), ALTER day TYPE timestamp, ADD city text NOT NULL DEFAULT 'Oslo';
    INSERT INTO orders VALUES (5000000000, 'abcdefghi', 123456.789, NULL, '2026-01-02 10:00'), (2, NULL, 0, 'y', NULL)`);
  expect(await shop.bootstrap({ update: true })).toMatchObject([
    { changes: { length: 6 }, breaking: false, warnings: [] },
  ]);
  await arrives(shop, 3);
});
