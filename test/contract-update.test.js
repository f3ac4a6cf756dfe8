import { readFileSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { project } from './support/project.js';

const FILE = 'contracts/shop/orders.odcs.yaml';
const RECORD = 'contracts/shop/_fields.json';
const CSV = 'Order ID,Customer,Amount,Phone\n1,Ann,1.50,a\n2,Bo,2.25,b\n';
const WIDER = 'Order ID,Customer,City,Amount,Phone\n1,Ann,Oslo,1.50,a\n2,Bo,Rome,2.25,b\n';
const CITY =
  '      - name: city\n        physicalName: City\n        logicalType: string\n        physicalType: varchar\n';

async function bootstrapped(csv = CSV, name = 'orders.csv') {
  const shop = project();
  const deliver = (text) => shop.write(`data/${name}`, text);
  deliver(csv);
  await shop.bootstrap();
  return {
    ...shop,
    deliver,
    edit: (change) => shop.write(FILE, change(shop.read(FILE))),
    update: async (options) => (await shop.bootstrap({ update: true, ...options }))[0],
    columns: () => parse(shop.read(FILE)).schema[0].properties.map(({ name }) => name),
    bytes: () => [FILE, RECORD].map((file) => readFileSync(shop.path(file))),
  };
}

const withoutPhone = (text) => text.replace(/ {6}- name: phone\n( {8}.*\n)*/, '');
const byHand = (text) =>
  `# Owned by finance\n${withoutPhone(text)}`
    .replace('name: customer', "name:   'buyer'   # as sales says")
    .replace('decimal(18,2)', 'decimal(12,2)  # agreed\n        # never more\n\n    # end of the columns');

test('a new field is added, and every edit stays to the byte', async () => {
  const shop = await bootstrapped();
  shop.edit(byHand);
  await shop.ingest();
  const [edited, before] = [shop.read(FILE), shop.bytes()];
  expect(await shop.update()).toMatchObject({ outcome: 'unchanged', leftOut: ['Phone'], warnings: [] });

  shop.deliver(WIDER);
  const { diff } = await shop.update({ dryRun: true });
  expect(diff).toContain(`\n${CITY.replace(/^(?=.)/gm, '+')}`);
  expect(shop.bytes()).toEqual(before);

  expect(await shop.update()).toMatchObject({ outcome: 'updated', changes: ['city is new'], breaking: false });
  expect(shop.read(FILE)).toBe(edited.replace('# never more\n', `$&${CITY}`));
  const after = shop.bytes();
  await shop.update();
  expect(shop.bytes()).toEqual(after);
  expect((await shop.ingest()).exitCode).toBe(0);
  expect(await shop.sql('SELECT buyer, city FROM das_shop.orders__current ORDER BY 1')).toEqual([
    ['Ann', 'Oslo'],
    ['Bo', 'Rome'],
  ]);
});

const restyled = (options) => (text) => Buffer.from(stringify(parse(text), options));
test.each([
  ['CRLF and a BOM', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`), /^\uFEFF([^\r\n]*\r\n)+$/],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), /^\uFEFFapiVersion/, 'utf16le'],
  ['no last line end', (text) => Buffer.from(text.trimEnd()), /\S$/],
  ['lists that are not indented', restyled({ indentSeq: false }), /^ {2}- name: city$/m],
  ['an indent of four', restyled({ indent: 4 }), /^ {10}- name: city$/m],
  ['flow style', restyled({ collectionStyle: 'flow' }), /\{ name: city, /],
  ['JSON', (text) => Buffer.from(JSON.stringify(parse(text), null, 2)), /"name": "amount"/],
])('a contract saved with %s keeps that', async (_, save, form, encoding = 'utf8') => {
  const shop = await bootstrapped();
  shop.edit(save);
  shop.deliver('Order ID,Customer,City,Amount,Password\n1,Ann,Oslo,1.505,x\n');
  expect(await shop.update()).toMatchObject({ outcome: 'updated', warnings: [], changes: { length: 4 } });
  const text = readFileSync(shop.path(FILE), encoding);
  expect(text).toMatch(form);
  const { schema, customProperties } = parse(text);
  expect(schema[0].properties.slice(2)).toMatchObject([
    { physicalType: 'decimal(38,3)' },
    { name: 'phone', customProperties: [{ property: 'das.sparse', value: true }] },
    { name: 'city' },
  ]);
  expect(customProperties.at(-1)).toEqual({ property: 'das.exclude', value: ['Password'] });
});

describe('a type that changes in the source', () => {
  test('is widened so that the history still fits, and never narrowed', async () => {
    const shop = await bootstrapped('Order ID,Qty\n1,900000\n');
    await shop.ingest();
    shop.deliver('Order ID,Qty\n1,"1,5"\n');
    expect(await shop.update()).toMatchObject({ breaking: false, warnings: [] });
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await shop.sql('SELECT qty = 900000, qty = 1.5 FROM das_shop.orders ORDER BY _load_id')).toEqual([
      [true, false],
      [false, true],
    ]);
    const before = shop.bytes();
    shop.deliver('Order ID,Qty\n1,2\n');
    await shop.update();
    expect(shop.bytes()).toEqual(before);
    shop.deliver('Order ID,Qty\n1,"1,500001"\n');
    expect((await shop.update()).warnings[0].message).toContain('which would be a breaking change');
  });

  test('stays as the user edited it', async () => {
    const shop = await bootstrapped();
    shop.edit(byHand);
    shop.deliver(CSV.replace('1.50', '1.505'));
    expect(await shop.update()).toMatchObject({
      outcome: 'unchanged',
      warnings: [{ message: expect.stringContaining('keeps its edited type') }],
    });
  });

  test('is written only when taken, if it breaks', async () => {
    const shop = await bootstrapped('Order ID,Day\n1,31.12.2024\n');
    await shop.ingest();
    shop.deliver('Order ID,Day\n1,soon\n');
    const waiting = { outcome: 'unchanged', warnings: [{ help: '--take orders.Day writes it' }] };
    expect([await shop.update(), await shop.update()]).toMatchObject([waiting, waiting]);
    expect(await shop.update({ take: ['orders.Day'] })).toMatchObject({
      breaking: true,
      warnings: [{ help: 'set version: 2.0.0' }],
    });
    expect((await shop.ingest()).exitCode).toBe(4);
    shop.edit((text) => text.replace('1.0.0', '2.0.0'));
    expect((await shop.ingest()).exitCode).toBe(0);
  });

  test('is not written through an anchor that another column shares', async () => {
    const shop = await bootstrapped('Order ID,Left,Right\n1,1.50,1.25\n');
    shop.edit((text) => text.replace('decimal(18,4)', '&money $&').replace(': decimal(18,4)', ': *money'));
    shop.deliver('Order ID,Left,Right\n1,1.505,1.25\n');
    expect(await shop.update()).toMatchObject({
      outcome: 'unchanged',
      warnings: [{ message: expect.stringContaining('not written') }],
    });
  });
});

describe('a field that is gone', () => {
  const aliased = (text, field, alias) =>
    text.replace(
      `physicalName: ${field}`,
      `$&\n        customProperties: [{ property: das.aliases, value: [${alias}] }]`,
    );

  test('keeps its column, and the next ingest passes', async () => {
    const shop = await bootstrapped();
    await shop.ingest();
    shop.deliver('Order ID,Customer,Amount\n1,Ann,1.50\n2,Bo,2.25\n');
    await shop.update();
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { changed: 2 } });
  });

  test('waits for a person where it may have been renamed, and an alias settles it', async () => {
    const shop = await bootstrapped();
    shop.deliver(CSV.replace('Phone', 'Phone No'));
    expect(await shop.update()).toMatchObject({
      outcome: 'unchanged',
      warnings: [{ help: expect.stringContaining('das.aliases: ["Phone No"]') }],
    });
    shop.edit((text) => aliased(text, 'Phone', 'Phone No'));
    expect(await shop.update()).toMatchObject({ outcome: 'unchanged', warnings: [], leftOut: [] });
  });

  test('waits also for a field of its type that took its place, whatever the name', async () => {
    const shop = await bootstrapped();
    await shop.ingest();
    shop.deliver('Beleg,Kunde,Amount,Phone,City\n1,Ann,1.50,a,Oslo\n2,Bo,2.25,b,Rome\n');
    const { outcome, warnings } = await shop.update();
    expect([outcome, ...warnings.map(({ help }) => help)]).toEqual([
      'unchanged',
      expect.stringContaining('["Beleg"] on order_id'),
      expect.stringContaining('["Kunde"] on customer'),
    ]);
    shop.edit((text) => aliased(aliased(text, 'Order ID', 'Beleg'), 'Customer', 'Kunde'));
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { unchanged: 2, changed: 0 } });
    expect(await shop.update()).toMatchObject({ changes: ['city is new'], warnings: [] });
  });

  test('is widened under its new name', async () => {
    const shop = await bootstrapped();
    shop.deliver(CSV.replace('Amount', 'Betrag').replace('1.50', '1.505'));
    shop.edit((text) => aliased(text, 'Amount', 'Betrag'));
    expect((await shop.update()).changes).toEqual([expect.stringContaining('amount was decimal(18,2)')]);
  });

  test('never lets a masked field in under another name', async () => {
    const shop = await bootstrapped();
    shop.edit((text) =>
      text.replace('physicalName: Phone', '$&\n        customProperties: [{ property: das.mask, value: true }]'),
    );
    shop.deliver(CSV.replace('Phone', 'Mobile'));
    expect(await shop.update()).toMatchObject({ outcome: 'unchanged', leftOut: ['Mobile'], warnings: { length: 1 } });
  });

  test('stays out under a new name, if the user had taken it out', async () => {
    const shop = await bootstrapped();
    shop.edit(withoutPhone);
    shop.deliver(WIDER.replace('Phone', 'Mobile'));
    expect(await shop.update()).toMatchObject({
      changes: ['city is new'],
      warnings: [{ help: 'if not, run again with --take orders.Mobile' }],
    });
    expect(await shop.update()).toMatchObject({ outcome: 'unchanged', leftOut: ['Mobile'], warnings: [] });
  });

  test('stays out when it returns, if the user had taken it out', async () => {
    const shop = await bootstrapped();
    shop.edit(withoutPhone);
    for (const csv of ['Order ID,Customer,Amount\n1,Ann,1.50\n', CSV.replace('Phone', 'PHONE')]) {
      shop.deliver(csv);
      expect((await shop.update()).outcome).toBe('unchanged');
    }
    await shop.update({ take: ['phone'] });
    expect(shop.columns()).toContain('phone');
  });
});

describe('a contract with no record', () => {
  test('learns from its first load which fields are new', async () => {
    const shop = await bootstrapped();
    shop.remove(RECORD);
    shop.edit(byHand);
    await shop.ingest();
    shop.deliver(WIDER);
    await shop.ingest();
    expect(await shop.update()).toMatchObject({ changes: ['city is new'], leftOut: ['Phone'], warnings: [] });
  });

  test('adds nothing on a guess, says so once, and knows from then on', async () => {
    const shop = await bootstrapped();
    shop.remove(RECORD);
    shop.edit(byHand);
    expect(await shop.update()).toMatchObject({
      outcome: 'unchanged',
      warnings: [{ message: expect.stringMatching(/stay out: Phone$/) }],
    });
    shop.deliver(WIDER);
    expect(await shop.update()).toMatchObject({ changes: ['city is new'], warnings: [] });
  });
});

test('a renamed contract keeps its record, a deleted one stays deleted, and a new resource is written', async () => {
  const shop = await bootstrapped();
  shop.write('data/items.csv', 'sku\na\n');
  await shop.bootstrap();
  shop.remove('contracts/shop/items.odcs.yaml');
  shop.edit(withoutPhone);
  renameSync(shop.path(FILE), shop.path('contracts/shop/sales.odcs.yaml'));
  shop.deliver(WIDER);
  shop.write('data/stock.csv', 'bin,count\na,1\n');
  shop.contract('lost', { id: 'bigint' });
  expect(await shop.bootstrap({ update: true })).toMatchObject([
    { name: 'items', outcome: 'deleted' },
    { name: 'orders', changes: ['city is new'], warnings: [] },
    { name: 'stock', outcome: 'written' },
    { name: 'lost', outcome: 'unlisted' },
  ]);
});

test("a file is described as the contract's pins have it read", async () => {
  const shop = project();
  shop.write('data/orders.csv', 'a,b|c,d\n1,2|3,4\n');
  shop.contract('orders', { 'a,b': 'varchar' }, { spec_ref: { path: 'orders.csv', delimiter: '|' } });
  expect(await shop.bootstrap({ update: true })).toMatchObject([{ leftOut: ['c,d'] }]);
});

test.each([
  ['orders.jsonl', '{"id":1,"tags":["a"]}\n', '{"id":1,"tags":["a"],"city":"Oslo"}\n', 'city'],
  [
    'orders.xml',
    '<r><o><id>1</id><to><zip>a</zip></to></o><o><id>2</id></o></r>',
    '<r><o><id>1</id><to><zip>a</zip><city>Oslo</city></to></o><o><id>2</id></o></r>',
    'to_city',
  ],
])('%s gains a field', async (name, before, after, column) => {
  const shop = await bootstrapped(before, name);
  await shop.ingest();
  shop.deliver(after);
  expect(await shop.update()).toMatchObject({ changes: [`${column} is new`], warnings: [] });
  await shop.ingest();
  expect(await shop.sql(`SELECT ${column} FROM das_shop.orders__current WHERE id = 1`)).toEqual([['Oslo']]);
});

test('a later file of a series gains a field', async () => {
  const shop = project();
  shop.write('data/orders_1.csv', 'id,n\n1,a\n');
  shop.write('data/orders_2.csv', 'id,n\n2,b\n');
  await shop.bootstrap();
  await shop.ingest();
  shop.write('data/orders_3.csv', 'id,n,city\n3,c,Oslo\n');
  expect(await shop.bootstrap({ update: true })).toMatchObject([{ changes: ['city is new'] }]);
  await shop.ingest();
  expect(await shop.sql('SELECT city FROM das_shop.orders__current ORDER BY id')).toEqual([[null], [null], ['Oslo']]);
});

test('a damaged record, or a file of other fields, changes nothing', async () => {
  const shop = await bootstrapped();
  const before = shop.bytes();
  shop.deliver('x,y\n1,2\n');
  expect(await shop.update()).toMatchObject({ outcome: 'failed', problems: [{ code: 'DAS602' }] });
  expect(shop.bytes()).toEqual(before);
  shop.write(RECORD, '<<<<<<< HEAD');
  await expect(shop.update()).rejects.toMatchObject({ problems: [{ code: 'DAS302', place: RECORD }] });
});
