import fc from 'fast-check';
import { expect, test } from 'vitest';
import { array, child, nestedShop, object } from './support/nested.js';

const typesOf = async (shop, table = 'orders') =>
  (
    await shop.sql(`SELECT column_type FROM (DESCRIBE das_shop.${table}) WHERE column_name NOT LIKE '\\_%' ESCAPE '\\'`)
  ).flat();
const rejectsOf = (shop) => shop.sql('SELECT column_name, value, reason FROM _das.rejects ORDER BY position');
const LINE = {
  sku: { type: 'varchar', required: true },
  price: { type: 'decimal(30,2)', logicalTypeOptions: { minimum: 0 } },
};

test('objects and arrays become structs and lists, with every digit', async () => {
  const shop = nestedShop({
    buyer: object({
      name: { type: 'varchar', physicalName: 'a/b~"c' },
      born: { type: 'date', das: { format: 'dd.MM.yyyy', null_values: ['n/a'], trim: true } },
      city: { type: 'varchar', das: { path: 'homes[1].city' } },
      code: { type: 'varchar', das: { aliases: ['old'] } },
      extra: 'json',
      tags: 'varchar[]',
    }),
    lines: array(object(LINE)),
    grid: array(array('double')),
  });
  const { exitCode } = await shop.night([
    String.raw`{"id":1,"buyer":{"a/b~\"c":"|é\"1|","born":" 02.01.1990","homes":[{},{"city":"Köln"}],"old":1.10,"extra":{"n":1.10,"s":"1.10"},"tags":["",null,7,"[x"]},"lines":[{"sku":"{a","price":1234567890123456789012.10},null],"grid":[[0.1,"NaN"],[],null]}`,
    { id: 2, buyer: { born: 'n/a', extra: 'text', code: true }, lines: [], grid: null },
    { id: 3, buyer: '{"code": "in a string"}', lines: null, grid: ' [[1]]' },
  ]);
  expect(exitCode).toBe(0);
  expect(await typesOf(shop)).toEqual([
    'INTEGER',
    'STRUCT("name" VARCHAR, born DATE, city VARCHAR, code VARCHAR, extra JSON, tags VARCHAR[])',
    'STRUCT(sku VARCHAR, price DECIMAL(30,2))[]',
    'DOUBLE[][]',
  ]);
  const values = 'buyer.name, buyer.born::VARCHAR, buyer.city, buyer.code, buyer.extra::VARCHAR, buyer.tags';
  expect(
    await shop.sql(
      `SELECT ${values}, lines[1].sku, lines[1].price::VARCHAR, len(lines)::INT, grid::VARCHAR FROM das_shop.orders ORDER BY id`,
    ),
  ).toEqual([
    [
      '|é"1|',
      '1990-01-02',
      'Köln',
      '1.10',
      '{"n":1.10,"s":"1.10"}',
      ['', null, '7', '[x'],
      '{a',
      '1234567890123456789012.10',
      2,
      '[[0.1, nan], [], NULL]',
    ],
    [null, null, null, 'true', '"text"', null, null, null, 0, null],
    [null, null, null, 'in a string', null, null, null, null, null, '[[1.0]]'],
  ]);
});

test('a violation names its place inside the value', async () => {
  const taxes = array('integer', { logicalTypeOptions: { maxItems: 2 } });
  const columns = {
    lines: array(object({ ...LINE, taxes })),
    buyer: object({ age: 'tinyint' }, { logicalTypeOptions: { required: ['age'] } }),
  };
  const shop = nestedShop(columns);
  const good = { sku: 'a', price: 1, taxes: [1] };
  const records = [
    { lines: [good, { ...good, price: 1.005 }] },
    { lines: [{ ...good, price: -1 }] },
    { lines: [good, good, { price: 1 }] },
    { lines: [good, { ...good, taxes: [1, 'x'] }] },
    { lines: [{ ...good, taxes: [1, 2, 3] }] },
    { lines: [{ ...good, taxes: 5 }] },
    { lines: ['a'] },
    { lines: good },
    { buyer: {} },
    { buyer: [1] },
    { buyer: 'none' },
    { lines: [[]], buyer: { age: 300 } },
  ].map((record, id) => ({ id, ...record }));
  const {
    problems: [problem],
  } = await shop.night(records);
  expect(problem.details[0]).toBe('orders.jsonl:1  lines[1].price  "1.005" is not a decimal(30,2)');
  expect(problem.help).toMatch(/das\.allow_lossy: true on lines\[\]\.price in contracts\/shop\/orders.odcs.yaml:\d+/);
  shop.define(columns, { on_error: 'dead_letter' });
  await shop.promote();
  expect(await rejectsOf(shop)).toEqual([
    ['lines[1].price', '1.005', 'is not a decimal(30,2)'],
    ['lines[0].price', '-1', 'is below the minimum of 0'],
    ['lines[2].sku', null, 'is empty, but required'],
    ['lines[1].taxes[1]', 'x', 'is not an integer'],
    ['lines[0].taxes', '[1,2,3]', 'has more than 2 items'],
    ['lines[0].taxes', '5', 'is not an array'],
    ['lines[0]', 'a', 'is not an object'],
    ['lines', JSON.stringify(good), 'is not an array'],
    ['buyer.age', null, 'is empty, but required'],
    ['buyer', '[1]', 'is not an object'],
    ['buyer', 'none', 'is not an object'],
    ['lines[0]', '[]', 'is not an object; buyer.age is not a tinyint'],
  ]);
});

test('a classified member keeps its whole column out of messages and rejects', async () => {
  const card = object({ number: { type: 'bigint', classification: 'secret' }, kind: 'integer' });
  const shop = nestedShop({ cards: child('cards', card) }, { on_error: 'dead_letter' });
  await shop.night([
    { id: 1, cards: [{ number: '4111x' }] },
    { id: 2, cards: [{ number: 4111, kind: 'x' }] },
    '{"id":3,"cards":[{"number":4111',
  ]);
  const rejects = await shop.sql('FROM _das.rejects');
  expect(rejects).toHaveLength(3);
  expect(JSON.stringify(rejects)).toContain('cards[0].number');
  expect(JSON.stringify(rejects)).not.toMatch(/4111[x,"]/);
});

test('a new member is reported once, and a renamed one stops the load until it has an alias', async () => {
  const shop = nestedShop({ lines: child('lines', object(LINE)) });
  expect((await shop.night([{ id: 1, lines: [{ sku: 'a', price: 1 }] }])).drift).toEqual([]);
  const gained = await shop.night([{ id: 1, lines: [{ sku: 'a', price: 1, note: 'x' }] }]);
  expect(gained).toMatchObject({ exitCode: 0, notices: ['landed, but not in the contract: lines.note'] });
  expect((await shop.night([{ id: 1, lines: [{ sku: 'a', price: 1, note: 'y' }] }])).notices).toEqual([]);

  const {
    exitCode,
    problems: [problem],
  } = await shop.night([{ id: 1, lines: [{ sku: 'a', amount: 1, note: 'y' }] }]);
  expect([exitCode, problem.help]).toEqual([6, expect.stringContaining('das.aliases: ["amount"] on price')]);
  const price = { ...LINE.price, das: { aliases: ['amount'] } };
  shop.define({ lines: child('lines', object({ ...LINE, price })) });
  expect((await shop.promote()).exitCode).toBe(0);
  expect(await shop.rows('lines', 'sku, price')).toEqual(['a 1.00']);
});

test('a new or wider member is backfilled and changes no other hash; a new required one waits', async () => {
  const shop = nestedShop({ buyer: object({ age: 'tinyint' }) });
  await shop.night([
    { id: 1, buyer: { age: 7 } },
    { id: 2, buyer: { age: 8, name: 'b' } },
  ]);
  const hash = () => shop.sql('SELECT _row_hash FROM das_shop.orders WHERE id = 1');
  const before = await hash();
  shop.define({ buyer: object({ name: 'varchar', age: 'decimal(9,2)' }) });
  expect((await shop.promote()).exitCode).toBe(0);
  expect([await hash(), await shop.rows('orders', 'buyer.age, buyer.name')]).toEqual([before, ['7.00', '8.00 b']]);
  for (const more of [{ name: 'varchar', id: { type: 'integer', required: true } }, {}]) {
    shop.define({ buyer: object({ ...more, age: 'decimal(9,2)' }) });
    expect((await shop.promote()).problems[0].message).toContain('waits for its version');
  }
});

test('a replay that would blank a member or a child waits for das rebuild', async () => {
  const columns = (inList, inChild) => ({
    tags: array(object({ name: { type: 'varchar', physicalName: inList } })),
    lines: child('lines', object({ sku: { type: 'varchar', physicalName: inChild } })),
  });
  const shop = nestedShop(columns('a', 'a'));
  await shop.night([{ id: 1, tags: [{ a: 'x' }], lines: [{ a: 'y' }] }]);
  for (const [path, ...fields] of [
    ['orders.tags.name', 'b', 'a'],
    ['lines.sku', 'a', 'b'],
  ]) {
    shop.define(columns(...fields));
    expect((await shop.promote()).problems[0].message).toContain(`${path} would lose its values in load 1`);
  }
  expect(await shop.rows('lines', 'sku')).toEqual(['y']);
  expect((await shop.rebuild()).exitCode).toBe(0);
});

test('any text survives as a member, as its name and as an item', async () => {
  const units = [...'"\\|{}[],:1.e-~/ \n\0\u0301😀', 'null', 'true'];
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...units), maxLength: 5 }), { seed: 1, numRuns: 500 });
  const name = '|1.0"\\~0/\'';
  const shop = nestedShop({ v: object({ [name]: 'varchar', all: 'varchar[]', raw: 'json' }) });
  await shop.night(texts.map((text, id) => ({ id, v: { [name]: text, all: [text], raw: [text] } })));
  const stored = await shop.sql('SELECT to_json(v)::VARCHAR FROM das_shop.orders ORDER BY id');
  expect(stored.map(([json]) => JSON.parse(json))).toEqual(
    texts.map((text) => ({ [name]: text, all: [text], raw: [text] })),
  );
});

test('without das.typed, properties and items still give JSON', async () => {
  const plain = (column, type) => ({ ...column, type, das: {} });
  const inner = { logicalType: 'object', properties: [{ name: 'a', logicalType: 'integer' }] };
  const shop = nestedShop({
    a: plain(inner),
    b: plain(inner, 'struct'),
    c: plain(inner, 'struct(a integer)'),
    d: { logicalType: 'array', items: inner },
    e: { logicalType: 'array', type: 'integer[][]' },
    f: { logicalType: 'array', items: { logicalType: 'integer' } },
  });
  await shop.night([{ id: 1, a: {}, b: {}, c: {}, d: [], e: [], f: [] }]);
  expect(await typesOf(shop)).toEqual(['INTEGER', 'JSON', 'JSON', 'JSON', 'JSON', 'JSON', 'BIGINT[]']);
});

test('eight levels are read, and nine refused', async () => {
  const wrap = (depth, inner, leaf) => (depth === 0 ? leaf : inner(wrap(depth - 1, inner, leaf), depth % 2));
  const column = (depth) => wrap(depth, (inner, odd) => (odd ? array(inner) : object({ a: inner })), 'date');
  const value = (leaf) => wrap(8, (inner, odd) => (odd ? [null, inner] : { a: inner }), leaf);
  const shop = nestedShop({ deep: column(8) }, { on_error: 'dead_letter' });
  await shop.night([
    { id: 1, deep: value('2024-01-02') },
    { id: 2, deep: value('x') },
  ]);
  expect(await shop.rows('orders', 'deep.a[2].a[2].a[2].a[2]')).toEqual(['2024-01-02']);
  expect(await rejectsOf(shop)).toEqual([['deep.a[1].a[1].a[1].a[1]', 'x', 'is not a date']]);
  shop.define({ deep: column(9) });
  expect((await shop.promote()).problems[0].message).toContain('nest more than 8 deep');
});

test.each([
  [{ a: { type: 'varchar', das: { typed: true } } }, 'das.typed is for an object with properties'],
  [{ a: object({ b: { type: 'varchar', das: { mask: true } } }) }, 'must be a whole field'],
  [{ a: object({ b: 'integer', B: 'integer' }) }, 'two properties of a are named B'],
  [{ a: object({ b: { type: 'integer', required: 'yes' } }) }, 'true or false'],
  [{ a: object({ b: child('t', 'integer') }) }, 'das.child_table is set inside the column a'],
  [{ a: object({ b: 'integer' }, { das: { child_table: 't' } }) }, 'has no items'],
  [{ a: child('Orders', 'integer') }, 'two tables are named Orders'],
  [{ a: child('t', object({ orders_id: 'integer' })) }, "the column name orders_id is das's own"],
  [{ a: child('t', object({ _seq: 'integer' })) }, "the column name _seq is das's own"],
  [{ a: child('t', 'integer', { das: { hash_exclude: 'b' } }) }, 'not a column of t'],
  [{ a: child('t', 'integer') }, "needs its parent's key", { key: [] }],
  [{ a: object({ b: 'integer' }) }, 'cannot be part of the key', { key: ['a'] }],
])('a contract is refused: $1', async (columns, message, options) => {
  const {
    problems: [problem],
  } = await nestedShop(columns, options).promote();
  expect(problem.message).toContain(message);
});

test('XML gives the same shape for one child or two', async () => {
  const line = object({
    sku: { type: 'varchar', physicalName: '@sku' },
    price: object({
      amount: { type: 'decimal(9,2)', physicalName: '#text' },
      currency: { type: 'varchar', physicalName: '@cur' },
    }),
    notes: array('varchar', { physicalName: 'note' }),
  });
  const shop = nestedShop(
    {
      buyer: object({ name: 'varchar' }),
      lines: child('lines', line, { das: { path: 'lines.line' } }),
      tags: child('tags', 'varchar', { physicalName: 'tag' }),
    },
    { spec_ref: { path: 'orders.xml', xpath: '/orders/order' }, on_error: 'dead_letter' },
  );
  const orders = [
    '<buyer><name> A </name></buyer><tag>x</tag><lines><line sku="a"><price cur="EUR">1.50</price><note>n</note></line></lines>',
    '<buyer/><tag>x</tag><tag>y</tag><lines><line sku="b"><price>2</price></line><line><note>n</note><note>m</note></line></lines>',
    '<lines/>',
    '<buyer><name>A</name><name>B</name></buyer>',
    '<buyer>A</buyer>',
    '<lines><line/><line><price>1,5</price></line></lines>',
    '<lines><line><price>1</price><price>2</price></line></lines>',
    '<buyer><name>A</name></buyer><buyer><name>B</name></buyer>',
  ];
  await shop.night([`<orders>${orders.map((inner, id) => `<order><id>${id}</id>${inner}</order>`).join('')}</orders>`]);
  expect(await shop.rows('orders', 'id, buyer.name')).toEqual(['0 A', '1', '2']);
  expect(
    await shop.rows('lines', 'orders_id, lines_position, sku, price.amount, price.currency, notes::VARCHAR'),
  ).toEqual(['0 0 a 1.50 EUR [n]', '1 0 b 2.00', '1 1 [n, m]']);
  expect(await shop.rows('tags', 'orders_id, value')).toEqual(['0 x', '1 x', '1 y']);
  expect((await rejectsOf(shop)).map(([place, , reason]) => `${place} ${reason}`)).toEqual([
    'buyer.name has several values',
    'buyer is not an object',
    'lines[1].price.amount is not a decimal(9,2)',
    'lines[0].price has several values',
    'buyer has several values',
  ]);
});
