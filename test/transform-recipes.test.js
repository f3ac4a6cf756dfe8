import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shopWithModels, told } from './support/models.js';

const MANUAL = readFileSync(new URL('../docs/transform.md', import.meta.url), 'utf8');
const [DNS, OID] = ['6ba7b810-9dad-11d1-80b4-00c04fd430c8', '6ba7b812-9dad-11d1-80b4-00c04fd430c8'];

function uuidV5(namespace, name) {
  const bytes = createHash('sha1').update(namespace.replaceAll('-', ''), 'hex').update(name).digest();
  bytes[6] = (bytes[6] & 0x0f) | 0x50;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

test('the models in the manual work as they are printed', async () => {
  const shop = shopWithModels();
  shop.write('data/customers.csv', `${shop.read('data/customers.csv')}3,Cy,\n`);
  shop.contract('carts', { id: 'integer', items: 'json' }, { key: ['id'] });
  shop.write('data/carts.jsonl', '{"id":1,"items":[{"sku":"a","quantity":2},{"sku":"b"}]}\n{"id":2,"items":[]}\n');
  for (const [, text, file] of MANUAL.matchAll(/```(?:sql|js)\n((?:--|\/\/) (\S+)\n.*?)```/gs)) shop.write(file, text);
  await shop.ingest();
  expect(told(await shop.transform())).toEqual([]);
  const expected = {
    'gold.revenue': ['(1, 6.255)', '(2, 7.000)'],
    'silver.contacts': ['(1, ada@example.com)', '(2, bo@example.com)'],
    'gold.named_orders': ['(10, Ada, 5.250)', '(11, Ada, 1.005)', '(12, Bo, 7.000)'],
    'gold.customer_documents': [
      "(1, Ada, [{'id': 10, 'amount': 5.250}, {'id': 11, 'amount': 1.005}])",
      "(2, Bo, [{'id': 12, 'amount': 7.000}])",
      '(3, Cy, [])',
    ],
    'silver.cart_items': [
      `(${uuidV5(OID, 'cart/1/1')}, 1, 1, a, 2)`,
      `(${uuidV5(OID, 'cart/1/2')}, 1, 2, b, NULL)`,
    ].sort(),
    'gold.references': ['(10, 1, 5.250, RF2510)', '(11, 1, 1.005, RF9511)', '(12, 2, 7.000, RF6812)'],
  };
  for (const [table, rows] of Object.entries(expected))
    expect((await shop.sql(`SELECT row(*COLUMNS(*))::VARCHAR FROM ${table} ORDER BY 1`)).flat()).toEqual(rows);
});

test("uuid_v5 gives RFC 9562's example, and what Node's SHA-1 gives, wherever it stands", async () => {
  const shop = shopWithModels();
  shop.models({
    'a/rfc.sql': `SELECT 'é uuid_v5(' AS said, UUID_V5 ('${DNS}', 'www.example.com') AS id, uuid_v5('${DNS}', NULL) AS absent,
      CASE uuid_v5(uuid_v5('${DNS}', 'a'), (SELECT 7)) WHEN NULL THEN 0 WHEN '${uuidV5(uuidV5(DNS, 'a'), '7')}' THEN 1 END AS one`,
    'a/many.sql': `SELECT 'ü\\x41' || i AS name, uuid_v5('${OID}', name) AS id FROM range(100) t(i)`,
  });
  expect(told(await shop.transform())).toEqual([]);
  expect(await shop.sql('FROM a.rfc')).toEqual([['é uuid_v5(', '2ed6657d-e927-568b-95e1-2665a8aea6a2', null, 1]]);
  const rows = await shop.sql('FROM a.many');
  expect(rows).toHaveLength(100);
  expect(rows).toEqual(rows.map(([name]) => [name, uuidV5(OID, name)]));
});
