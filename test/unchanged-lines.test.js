import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { findDifference } from '../src/landing/difference.ts';
import { randomFrom, seeds } from './model/random.js';
import { project, scratchFolder } from './support/project.js';

// Lets a test see whether the shortcut was taken, and forbid it.
const shortcut = vi.hoisted(() => ({ isAllowed: true, taken: 0 }));
vi.mock('../src/promote/narrow.ts', async (original) => {
  const { mergeDifference } = await original();
  return {
    async mergeDifference(...all) {
      const changes = shortcut.isAllowed ? await mergeDifference(...all) : undefined;
      if (changes) shortcut.taken++;
      return changes;
    },
  };
});
beforeEach(() => Object.assign(shortcut, { isAllowed: true, taken: 0 }));

const ROWS = 120;
/** It does not pack, so that a few rows make a load that is large enough. */
const ballast = (id) => createHash('shake256', { outputLength: 6000 }).update(String(id)).digest('hex');
const firstRows = () => Array.from({ length: ROWS }, (_, id) => ({ id, amount: '1.5', items: [id] }));
const csv = (rows) => `id,amount,ballast\n${rows.map(({ id, amount }) => `${id},${amount},${ballast(id)}\n`).join('')}`;
const jsonl = (rows) => rows.map((row) => `${JSON.stringify({ ...row, ballast: ballast(row.id) })}\n`).join('');
const COLUMNS = { id: 'integer', amount: 'decimal(6,2)' };

const EDITS = {
  change: (rows, at, { below }) => rows.with(at, { ...rows[at], amount: String(below(3)) }),
  respell: (rows, at) => rows.with(at, { ...rows[at], amount: '1.50' }),
  items: (rows, at, { below }) => rows.with(at, { ...rows[at], items: [1, 2].slice(below(3)) }),
  remove: (rows, at) => rows.toSpliced(at, 2),
  add: (rows, at, { below }) => rows.toSpliced(at, 0, { id: ROWS + below(1000), amount: '2', items: [] }),
  move: (rows, at) => [...rows.slice(at), ...rows.slice(0, at)],
  repeat: (rows, at) => [...rows, rows[at]],
  conflict: (rows, at) => [{ ...rows[at], amount: '9' }, ...rows],
  spoil: (rows, at) => rows.with(at, { ...rows[at], amount: 'n/a' }),
  unkey: (rows, at) => rows.with(at, { ...rows[at], id: '' }),
};
const LASTING = { change: 3, respell: 1, items: 1, remove: 2, add: 2, move: 1 };
const FOR_A_NIGHT = { repeat: 1, conflict: 1, spoil: 1, unkey: 1 };

const items = { logicalType: 'array', items: { physicalType: 'integer' }, das: { child_table: 'items' } };
const RESOURCES = [
  { name: 'a key', key: ['id'], files: (rows) => ({ 'a.csv': csv(rows) }) },
  { name: 'no key', key: [], files: (rows) => ({ 'a.csv': csv(rows) }) },
  {
    name: 'two files',
    key: ['id'],
    files: (rows) => ({ 'a.csv': csv(rows.slice(0, 50)), 'b.csv': csv(rows.slice(50)) }),
  },
  { name: 'a child table', key: ['id'], more: { items }, files: (rows) => ({ 'a.jsonl': jsonl(rows) }) },
];

describe.each(RESOURCES)('typing only the lines that differ gives what typing all gives: $name', (resource) => {
  test.each(seeds(1))('seed %i', async (seed) => {
    const random = randomFrom(`${resource.name} ${seed}`);
    const shop = project();
    const path = resource.more ? '*.jsonl' : '*.csv';
    const options = { key: resource.key, on_error: 'dead_letter', spec_ref: { path } };
    shop.contract('orders', { ...COLUMNS, ...resource.more }, options);
    const edited = (rows, weights) => EDITS[random.weighted(weights)](rows, random.below(rows.length), random);
    let rows = firstRows();
    for (let night = 0; night < 8; night++) {
      rows = [1, 2, 3].reduce((own) => edited(own, LASTING), rows);
      const sent = night % 4 === 2 ? edited(rows, FOR_A_NIGHT) : rows;
      for (const [name, text] of Object.entries(resource.files(sent))) shop.write(`data/${name}`, text);
      expect((await shop.ingest()).problems).toEqual([]);
    }
    expect(shortcut.taken).toBeGreaterThan(1);

    const tables = ['das_shop.orders', '_das.loads', '_das.rejects', ...(resource.more ? ['das_shop.items'] : [])];
    const stored = async () => {
      const all = [];
      for (const table of tables) all.push(await shop.sql(`FROM ${table} ORDER BY ALL`));
      return all;
    };
    const narrowed = await stored();
    shortcut.isAllowed = false;
    expect((await shop.rebuild()).exitCode).toBe(0);
    expect(narrowed).toEqual(await stored());
  });
});

describe('a second night', () => {
  async function afterFirstNight() {
    const shop = project();
    shop.contract('orders', COLUMNS, { key: ['id'] });
    shop.write('data/orders.csv', csv(firstRows()));
    await shop.ingest();
    const night = (rows) => {
      shop.write('data/orders.csv', csv(rows));
      return shop.ingest();
    };
    return { shop, night };
  }
  const changed = EDITS.change(firstRows(), 7, { below: () => 2 });

  test('finds a key that a line which is not typed has too', async () => {
    const { night } = await afterFirstNight();
    const { problems } = await night(EDITS.conflict(firstRows(), 7));
    expect(problems[0].message).toContain('2 of 121 rows break the contract');
  });

  test('counts the lines that are not typed as rows that stay', async () => {
    const { night } = await afterFirstNight();
    expect((await night(firstRows().slice(1))).counts).toMatchObject({ deleted: 1, unchanged: ROWS - 1 });
    expect(shortcut.taken).toBe(1);
  });

  test('brings back a row that someone took out of the table', async () => {
    const { shop, night } = await afterFirstNight();
    const instance = await DuckDBInstance.fromCache(shop.path('das.duckdb'));
    const connection = await instance.connect();
    await connection.run('DELETE FROM das.das_shop.orders WHERE id = 3');
    connection.closeSync();
    instance.closeSync();
    expect((await night(changed)).counts).toMatchObject({ new: 1, changed: 1 });
  });

  test('does not depend on the parts of the first', async () => {
    const { shop, night } = await afterFirstNight();
    const part = readdirSync(shop.path('landing'), { recursive: true }).find((name) => name.endsWith('.jsonl.gz'));
    shop.write(`landing/${part}`, gzipSync('{}\n'));
    expect((await night(changed)).counts).toMatchObject({ changed: 1, unchanged: ROWS - 1 });
    expect(shortcut.taken).toBe(0);
  });
});

test('the lines that are left out pair off, whatever their position and page', async () => {
  const folder = scratchFolder();
  const record = fc.constantFrom('1', '12', '"é"', '{"_pos":1}', '{"_pos":2}', '{"_page":3}');
  const slices = fc.array(fc.array(fc.array(record, { minLength: 1 }), { maxLength: 3 }), { maxLength: 3 });
  const landed = (all, page) =>
    all.map((parts) =>
      parts.map((records) => {
        const text = records.map((own, at) => `{"_data":${own}${page(at)},"_pos":${at * 7}}\n`).join('');
        return { sha256: text, rows: records.length, content: gzipSync(text) };
      }),
    );
  const property = fc.asyncProperty(slices, slices, fc.boolean(), async (before, after, isPaged) => {
    const page = (at) => (isPaged ? `,"_page":${at}` : '');
    const read = async ({ content }) => content;
    const found = await findDifference(landed(before, page), landed(after, page), { read, folder });
    const recordsIn = (parts) =>
      parts.flat().flatMap((part) => {
        const lines = String(gunzipSync(readFileSync(found.localPath(part))))
          .trim()
          .split('\n');
        expect(lines).toHaveLength(part.rows);
        return lines.map((line) => JSON.stringify(JSON.parse(line)._data));
      });
    const [departed, arrived] = [recordsIn(found.departed), recordsIn(found.arrived)];
    expect([...before.flat(2), ...arrived].sort()).toEqual([...after.flat(2), ...departed].sort());
    expect(departed.filter((own) => arrived.includes(own))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
