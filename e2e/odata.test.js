import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CORPUS } from '../test/support/corpus.js';
import { BIN, project } from '../test/support/project.js';
import { startCap } from './support/cap.js';

const MODEL = `
@path: 'shop' @cds.query.limit.max: 40
service Shop {
  @title: 'Product'
  entity Products { key ProductId: Int64; @title: 'Product name' Name: String(40); ModifiedDate: Timestamp @cds.on.insert: $now @cds.on.update: $now; }
  entity Orders {
    key ID: UUID; total: Decimal(15, 2); rate: Decimal; day: Date; clock: Time; paid: Boolean; tags: many String;
    lines: Association to many Lines on lines.order = $self;
    modifiedAt: Timestamp @cds.on.insert: $now @cds.on.update: $now;
  }
  entity Lines { key order: Association to Orders; key area: String(9); key no: Integer; note: String; }
  entity Entries { key no: Integer; }
}`;
const range = (count) => Array.from({ length: count }, (_, index) => index + 1);
const uuid = (n) => `${((n * 2654435761) % 2 ** 32).toString(16).padStart(8, '0')}-0000-4000-8000-000000000000`;
const stamp = (n) => new Date(Date.UTC(2024, 0, n, 1, 2, 3, 456)).toISOString();
const csv = (header, rows) => [header, ...rows].join('\n');
const DATA = {
  'Shop.Products': csv(
    'ProductId;Name;ModifiedDate',
    range(130).map((n) => `${n};Größe ${n};${stamp(n)}`),
  ),
  'Shop.Orders': csv(
    'ID;total;rate;day;clock;paid;modifiedAt',
    range(90).map((n) => `${uuid(n)};${n}.25;0.${n}1;1969-12-31;14:06:40;${n % 2 === 0};${stamp(n)}`),
  ),
  'Shop.Lines': csv(
    'order_ID;area;no;note',
    range(150).map((n) => `${uuid(1 + (n % 4))};${["d'e", 'a & b', 'Ö+'][n % 3]};${n};n`),
  ),
  'Shop.Entries': csv('no', range(120)),
};
const PRIOR_ART = join(CORPUS ?? '', '../prior-art/das-layer.txt');

let cap;
beforeAll(async () => {
  cap = await startCap(MODEL, DATA);
});
afterAll(() => cap?.stop());

async function send(method, path, body) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${cap.origin}/odata/v4/shop/${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  expect(response.ok, text).toBe(true);
  return text && JSON.parse(text);
}

/** The server's own rows, by its own next links. */
async function served(set, fields) {
  const rows = [];
  for (let link = set; link; ) {
    const page = await send('GET', link);
    rows.push(...page.value.map((row) => fields.map((field) => (row[field] === null ? null : String(row[field])))));
    link = page['@odata.nextLink'];
  }
  return rows.sort();
}

const iso = (column) => `strftime(${column}, '%Y-%m-%dT%H:%M:%S.%gZ')`;
const TABLES = {
  products: { ProductId: 'product_id', Name: 'name', ModifiedDate: iso('modified_date') },
  orders: {
    ID: 'id',
    total: 'total',
    rate: "rtrim(rate::VARCHAR, '0')",
    day: 'day',
    clock: 'clock',
    paid: 'paid',
    modifiedAt: iso('modified_at'),
  },
  lines: { order_ID: 'order_id', area: 'area', no: '"no"', note: 'note' },
};

async function expectCurrent(shop, table, columns = TABLES[table]) {
  const texts = Object.values(columns).map((column) => `(${column})::VARCHAR`);
  const rows = await shop.sql(`SELECT ${texts} FROM das_shop.${table}__current`);
  expect(rows.sort()).toEqual(await served(table[0].toUpperCase() + table.slice(1), Object.keys(columns)));
}

describe.each([2, 4])('SAP CAP over v%i', (version) => {
  const shopOf = (settings = '') => {
    const shop = project({ url: `${cap.origin}/odata/v${version}/shop`, type: 'odata' });
    const append = (file, text) => shop.write(`contracts/shop/${file}`, shop.read(`contracts/shop/${file}`) + text);
    append('_source.yml', settings);
    return { ...shop, append };
  };
  const ingest = async (shop) => {
    const { code, stdout, stderr } = await shop.cli('ingest', '--json');
    expect(code, stdout + stderr).toBe(0);
    return Object.fromEntries(JSON.parse(stdout).resources.map(({ resource, counts }) => [resource.slice(5), counts]));
  };

  test('a first load, then updates, inserts and deletes under a cursor', async () => {
    const shop = shopOf();
    expect(await shop.cli('contract', 'bootstrap', 'shop', '--exclude', 'Entries')).toMatchObject({ code: 0 });
    expect(shop.read('contracts/shop/products.odcs.yaml')).toContain('businessName: Product name');
    expect(shop.read('contracts/shop/lines.odcs.yaml')).toMatch(/from: lines.order_id\s+to: orders.id/);
    shop.append('products.odcs.yaml', '  - { property: das.cursor, value: modified_date }\n');
    shop.append('orders.odcs.yaml', '  - { property: das.cursor, value: modified_at }\n');
    await ingest(shop);
    for (const table of Object.keys(TABLES)) await expectCurrent(shop, table);

    await send('PATCH', `Products(${version})`, { Name: 'renamed' });
    await send('POST', 'Products', { ProductId: String(1000 + version), Name: 'new' });
    await send('DELETE', `Products(${50 + version})`);
    await send('PATCH', `Orders(${uuid(10 + version)})`, { total: '9999999999999.99', tags: ['a', 'b'] });
    await send('DELETE', `Orders(${uuid(20 + version)})`);
    await send('POST', 'Lines', { order_ID: uuid(1), area: 'new', no: version });
    const { products, orders, lines } = await ingest(shop);
    expect(products).toMatchObject({ new: 1, changed: 1, deleted: 1 });
    expect(orders).toMatchObject({ new: 0, changed: 1, deleted: 1 });
    expect(lines).toMatchObject({ new: 1, changed: 0, deleted: 0 });
    expect(products.landed + orders.landed).toBeLessThan(12);
    for (const table of Object.keys(TABLES)) await expectCurrent(shop, table);
    expect(await shop.sql(`SELECT tags FROM das_shop.orders__current WHERE id = '${uuid(10 + version)}'`)).toEqual([
      [['a', 'b']],
    ]);
  });

  test('das.filter, das.land and expand', async () => {
    const shop = shopOf();
    const options = { key: ['id'], filter: 'paid eq true', land: 'contract', spec_ref: { expand: 'lines' } };
    shop.contract('orders', { id: 'uuid', lines: 'json' }, options);
    const paid = await served('Orders?$filter=paid eq true', ['ID']);
    expect((await ingest(shop)).orders.new).toBe(paid.length);
    const lines = (await served('Lines', ['order_ID'])).filter(([id]) => paid.flat().includes(id));
    const found =
      "SELECT sum(json_array_length(lines))::INTEGER, bool_or(lines LIKE '%\\_\\_%' ESCAPE '\\') FROM das_shop.orders__current";
    expect(await shop.sql(found)).toEqual([[lines.length, false]]);
  });

  test.skipIf(!existsSync(PRIOR_ART))(
    "das-layer's contract, as printed (needs prior-art beside DAS_CORPUS)",
    async () => {
      const shop = shopOf();
      const [printed] = /^apiVersion: v3\.0\.0\n.*?das\.cursor.*?\n/ms.exec(readFileSync(PRIOR_ART, 'utf8'));
      shop.write('contracts/shop/products.odcs.yaml', printed);
      await ingest(shop);
      await send('PATCH', `Products(${100 + version})`, { Name: 'changed' });
      await send('POST', 'Products', { ProductId: String(2000 + version), Name: 'new' });
      await send('DELETE', `Products(${110 + version})`);
      expect((await ingest(shop)).products).toMatchObject({ new: 1, changed: 1, deleted: 1 });
      await expectCurrent(shop, 'products', { ...TABLES.products, ModifiedDate: iso('modified_at') });
    },
  );

  test('a run that is killed resumes', async () => {
    const shop = shopOf('page_size: 1\n');
    shop.contract('entries', { no: 'integer' }, { key: ['no'] });
    const child = spawn(process.execPath, [BIN, 'ingest'], { cwd: shop.root, stdio: 'ignore' });
    const ended = once(child, 'exit');
    const hasReceipt = () =>
      existsSync(shop.path('landing')) &&
      readdirSync(shop.path('landing'), { recursive: true }).some((name) => /slice-/.test(name));
    while (child.exitCode === null && !hasReceipt()) await sleep(10);
    child.kill('SIGKILL');
    await ended;
    const { code, stderr } = await shop.cli('ingest');
    expect([code, stderr]).toEqual([0, expect.stringMatching(/resumed with \d of its 3 slices/)]);
    await expectCurrent(shop, 'entries', { no: '"no"' });
  });
});
