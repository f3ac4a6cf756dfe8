import { rmSync } from 'node:fs';
import Database from 'libsql';
import { expect } from 'vitest';
import * as das from '../../src/index.ts';
import { array, child, object } from '../../test/support/nested.js';
import { contractText, project } from '../../test/support/project.js';
import { SPARK_ENVIRONMENT } from './spark.js';

const lines = (rows) => `${rows.join('\n')}\n`;
const TOLERANT = { on_error: 'dead_letter' };
const UUID = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11';

const order = (id, amount = '1.234,50', note = 'Köln 😀', rate = '0.1') =>
  `${id},"${amount}",${note},1.2.2024,2024-10-27 02:30,9999-12-31 23:59:59.5,9:05,${rate},0.3,yes,${UUID},aGk=,255`;
const ORDERS = 'id,amount,"it\'s; `a` --note",day,at,until,opens,rate,share,paid,ref,bytes,small';

/** Each resource has its contract, and what its source holds on each of three nights. */
export const RESOURCES = {
  orders: {
    columns: {
      id: 'bigint',
      amount: { type: 'decimal(12,2)', das: { decimal_mark: ',' }, logicalTypeOptions: { minimum: 0 } },
      note: { type: 'varchar', physicalName: "it's; `a` --note" },
      day: { type: 'date', das: { format: 'd.M.yyyy' } },
      at: { type: 'timestamptz', logicalTypeOptions: { defaultTimezone: 'Europe/Berlin' } },
      ...{ until: 'timestamp', opens: 'time', rate: 'double', share: 'float', paid: 'boolean' },
      ...{ ref: 'uuid', bytes: 'blob', small: 'utinyint' },
    },
    options: { key: ['id'], spec_ref: { path: 'orders.csv' }, ...TOLERANT },
    nights: [
      [ORDERS, order(1), order(2), order(3, '0,05', '', '1e300'), order(4)],
      [
        ORDERS,
        order(1),
        order(2, '17,5'),
        order(4, '-1'),
        order(5),
        order(5),
        order(6),
        order(6, '1'),
        order(7, 'x', 'a\\b'),
      ],
      [ORDERS, order(1), order(3), order(4, '2'), order(6), '9,too,few'],
    ],
  },
  payments: {
    columns: { account: 'varchar', amount: 'decimal(38,2)', big: 'hugeint', booked: 'timestamp_ns' },
    options: { spec_ref: { path: 'payments.csv' }, filter: "lower(account) NOT LIKE 'test%' AND amount <> 0" },
    nights: [
      ['a,1,1e30,', 'a,1,1e30,', 'a,1,1e30,', 'Test 1,5,,', 'b,2,-5,2024-01-01 10:00:00.123456789', 'c,0,,'],
      ['a,1,1e30,', 'b,2,-5,2024-01-01 10:00:00.123456789', 'b,2,-5,2024-01-01 10:00:00.123456789'],
      ['a,1,1e30,', 'a,1,1e30,', 'd,3,,'],
    ].map((rows) => ['account,amount,big,booked', ...rows]),
  },
  prices: {
    columns: { sku: 'varchar', since: 'date', price: 'decimal(9,2)' },
    options: { key: ['sku'], cursor: 'since', load_date: 'since', spec_ref: { path: 'prices_*.csv' }, ...TOLERANT },
    file: (night) => `prices_${night}.csv`,
    nights: [
      ['a,2024-01-02,2', 'a,2024-01-01,1', 'b,2024-01-01,x', ',2024-01-01,1'],
      ['a,2024-01-03,3', 'a,2024-01-04,2', 'b,2024-01-02,5', 'c,2024-01-01,x', 'c,2024-01-02,1'],
      ['a,2024-01-05,2', 'd,2024-01-05,1'],
    ].map((rows) => ['sku,since,price', ...rows]),
  },
  events: {
    columns: {
      ...{ id: 'integer', amount: 'decimal(20,8)', body: 'json', raw: 'varchar', tags: 'varchar[]' },
      city: { type: 'varchar', physicalName: 'to', das: { path: 'city' } },
      at: 'timestamptz',
    },
    options: { key: ['id'], spec_ref: { path: 'events.jsonl' }, ...TOLERANT },
    nights: [
      [
        '{"id":1,"amount":12345678.5,"body":{"😀": 1, "ｚ":["\\u00e9\\/\\n",0.0005,null]},"raw":{"a": "\\ud83d\\ude00"},"tags":["a",null,1.10],"to":{"city":"K\\u00f6ln"},"at":"/Date(0+0130)/"}',
        `{"id":2,"amount":0.0001,"body":"12","raw":"{ \\"a\\": 1 }","tags":[],"to":null,"at":"2024-01-01T10:00Z"}`,
        `{"id":3,"amount":1.50,"body":{"long":"${'x\\n'.repeat(100_000)}"},"raw":true}`,
      ],
      [
        '{"id":1,"amount":12345678.50,"body":{"ｚ":["é/\\n",0.0005,null],"😀":1},"raw":1e3,"tags":null,"to":{},"at":null}',
        '{"id":3,"amount":"x"}',
        '[1]',
      ],
      ['{"id":2,"amount":1,"body":null,"raw":"","tags":[""],"to":{"city":5},"at":null}', '{"id":3,"amount":2}'],
    ],
  },
  invoices: {
    columns: {
      id: 'integer',
      to: object({ city: 'varchar', codes: array('integer') }),
      lines: child('invoice_lines', object({ sku: 'varchar', amount: 'decimal(9,2)' })),
    },
    options: { key: ['id'], spec_ref: { path: 'invoices.jsonl' }, ...TOLERANT },
    nights: [
      [
        '{"id":1,"to":{"city":"Köln","codes":[1,null]},"lines":[{"sku":"a","amount":1.10},{"sku":"b","amount":2}]}',
        '{"id":2,"to":null,"lines":[{"sku":"c"}]}',
      ],
      ['{"id":1,"to":{"codes":[]},"lines":[{"sku":"a","amount":1.2}]}', '{"id":3,"to":{},"lines":[{"amount":1.005}]}'],
      ['{"id":1,"to":{"codes":[]},"lines":[]}', '{"id":3,"to":{"city":"x"},"lines":[{"sku":"d","amount":1}]}'],
    ],
  },
  notes: {
    columns: {
      id: 'integer',
      text: 'varchar',
      tag: 'varchar[]',
      city: { type: 'varchar', physicalName: 'to', das: { path: 'city' } },
    },
    options: { key: ['id'], spec_ref: { path: 'notes.xml', xpath: '//note' }, ...TOLERANT },
    nights: [
      [
        '<note id="1"><text> a </text><tag>x</tag><tag>😀</tag><to><city>Köln</city></to></note>',
        '<note id="2"><tag>"y"</tag></note>',
      ],
      ['<note id="1"><text>a</text><text>b</text><tag/><to/></note>', '<note id="3"><text lang="de">c</text></note>'],
      ['<note id="1"><text>b</text><tag/><to><city/></to></note>'],
    ].map((notes) => ['<notes>', ...notes, '</notes>']),
  },
  stock: {
    source: 'erp',
    columns: { id: 'integer', count: 'integer', changed: 'timestamp' },
    options: { key: ['id'], cursor: 'changed', lookback: 0, ...TOLERANT },
    nights: [
      `CREATE TABLE stock (id INTEGER PRIMARY KEY, count, changed TEXT);
       INSERT INTO stock VALUES (1, 1, '2024-01-01'), (2, 2, '2024-01-02'), (3, 'x', '2024-01-02'), (4, 4, '2024-01-01'), (6, 'y', '2024-01-01')`,
      `UPDATE stock SET count = 5, changed = '2024-01-03' WHERE id IN (2, 3); DELETE FROM stock WHERE id IN (1, 6)`,
      `INSERT INTO stock VALUES (1, 1, '2024-01-04'); DELETE FROM stock WHERE id = 2`,
    ],
  },
};

/** A workspace with some of those resources. */
export function sparkShop(names, destination = 'delta') {
  const shop = project({ env: SPARK_ENVIRONMENT });
  const chosen = names.map((name) => ({ name, source: 'shop', ...RESOURCES[name] }));
  if (chosen.some(({ source }) => source === 'erp'))
    das.addSource(shop.workspace(), { name: 'erp', url: 'sqlite:///erp.db' });
  for (const { name, source, columns, options } of chosen)
    shop.write(`contracts/${source}/${name}.odcs.yaml`, contractText(name, columns, options));
  const target = (settings) => shop.write('das.yaml', JSON.stringify({ target: settings, dataset: { prefix: 'das' } }));
  target({ destination });

  async function contents() {
    const tables = chosen.flatMap(({ name, source, columns }) =>
      [name, ...Object.values(columns).flatMap((column) => column.das?.child_table ?? [])].map(
        (table) => `das_${source}.${table}`,
      ),
    );
    const all = {};
    for (const table of [...tables, '_das.loads', '_das.rejects'])
      all[table] = await shop.sql(`SELECT COLUMNS(*)::VARCHAR FROM ${table} ORDER BY ALL`);
    return all;
  }

  return {
    ...shop,
    async landNight(night) {
      for (const { source, options, file, nights } of chosen) {
        if (source === 'erp') new Database(shop.path('erp.db')).exec(nights[night]);
        else shop.write(`data/${file?.(night) ?? options.spec_ref.path}`, lines(nights[night]));
      }
      expect((await shop.land()).problems).toEqual([]);
    },
    /** Every version, count and rejected row, against what DuckDB alone makes of the same landing zone. */
    async expectSameAsDuckdb() {
      const ours = await contents();
      target({ credentials: { database: 'reference.duckdb' } });
      expect((await shop.promote()).problems).toEqual([]);
      expect(ours).toEqual(await contents());
      rmSync(shop.path('reference.duckdb'));
      target({ destination });
      return ours;
    },
  };
}
