import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const TARGETS = [
  ['Nested, first load', 'floor'],
  ['Nested, 1% changed', 'floor'],
];

const CONTRACT = `apiVersion: v3.1.0
kind: DataContract
version: 1.0.0
schema:
  - name: orders
    properties:
      - { name: id, physicalType: bigint, primaryKey: true }
      - name: buyer
        customProperties: [{ property: das.typed, value: true }]
        properties:
          - { name: name, physicalType: varchar }
          - { name: since, physicalType: date }
      - name: lines
        customProperties: [{ property: das.child_table, value: order_lines }]
        items:
          properties:
            - { name: sku, physicalType: varchar, required: true }
            - { name: quantity, physicalType: integer }
            - { name: price, physicalType: "decimal(12,2)" }
customProperties:
  - { property: das.spec_ref, value: { path: orders.jsonl } }
`;

/** Three lines on average. On night 1, the first line of every hundredth order has another quantity. */
function order(id, night) {
  const lines = Array.from({ length: 1 + (id % 5) }, (_, nth) => {
    const quantity = 1 + ((id + nth) % 9) + (nth === 0 && id % 100 === 0 ? night : 0);
    return `{"sku":"A-${(id * 7 + nth) % 5000}","quantity":${quantity},"price":${(((id * 31 + nth) % 99_999) / 100).toFixed(2)}}`;
  });
  return `{"id":${id},"buyer":{"name":"Buyer ${id % 20_000}","since":"2020-01-${10 + (id % 19)}"},"lines":[${lines}]}\n`;
}

export async function prepare(bench) {
  const orders = bench.scaled(250_000);
  const place = (night) => {
    const path = join(bench.folder, `nested-${orders}-${night}.jsonl`);
    if (!existsSync(path)) writeFileSync(path, Array.from({ length: orders }, (_, id) => order(id, night)).join(''));
    bench.place(path, 'orders.jsonl');
  };
  return {
    async round() {
      bench.newWorkspace('./data', { contract: CONTRACT });
      place(0);
      bench.ingest('Nested, first load', { new: orders });
      place(1);
      bench.ingest('Nested, 1% changed', { changed: Math.ceil(orders / 100) });
      assert.match(
        bench.das('sql', 'SELECT count(*) FROM das_shop.order_lines', '--json'),
        new RegExp(`\\b${orders * 3 + orders / 100}\\b`),
      );
    },
  };
}
