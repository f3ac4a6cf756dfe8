import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { runInDuckdbFile } from './support/database-files.js';
import { child, nestedShop, object } from './support/nested.js';

const { DAS_MODEL_SEEDS = 1, DAS_MODEL_FIRST_SEED = 1, DAS_MODEL_NIGHTS = 5 } = process.env;
const columnsOf = (number) => ({
  at: 'integer',
  lines: child('lines', object({ qty: number, taxes: child('taxes', number) })),
});
const COLUMNS = columnsOf('integer');
const VALUES = {
  orders: 'id, "at"',
  lines: 'orders_id, lines_position, qty',
  taxes: 'orders_id, lines_position, taxes_position, value',
};

const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 24 }, fc.constant(rare));
const number = mostly(fc.nat(1), 'bad');
const line = mostly(fc.record({ qty: number, taxes: fc.option(fc.array(number, { maxLength: 2 })) }), null);
const edit = fc.record({
  id: fc.nat(4),
  kind: fc.constantFrom('replace', 'replace', 'shorten', 'bump', 'touch', 'delete'),
  lines: fc.option(fc.array(line, { maxLength: 3 })),
});

/** The source after some edits, and each record as it was written. Order 9 stays, so that no night deletes all. */
function edited(source, edits, clock) {
  const written = [];
  for (const { id, kind, lines: others } of [...edits, { id: 9, kind: 'touch', lines: [] }]) {
    const lines = source.get(id)?.lines ?? others;
    const bumped = lines?.map((one, index) => (index === 0 ? { ...one, qty: one?.qty === 1 ? 0 : 1 } : one));
    const now = { replace: others, shorten: lines?.slice(0, -1), bump: bumped, touch: lines }[kind] ?? null;
    if (kind === 'delete') source.delete(id);
    else written.push(source.set(id, { id, at: clock(), lines: now }).get(id));
  }
  return written;
}

/** Every version of every row, kept by the rules of docs/nested.md. */
class Model {
  versions = { orders: new Map(), lines: new Map(), taxes: new Map() };

  erased = new Set();

  erase(id) {
    this.erased.add(id);
    for (const versions of Object.values(this.versions))
      for (const key of versions.keys()) if (key.split(' ')[0] === String(id)) versions.delete(key);
  }

  /** A bad record changes nothing. Without a record, the order is gone. */
  apply(id, record) {
    if (this.erased.has(id) || !isGood(record ?? '')) return;
    const lines = record?.lines ?? [];
    const rows = {
      orders: record ? [[`${id}`, record.at]] : [],
      lines: lines.map((one, at) => [`${id} ${at}`, one?.qty]),
      taxes: lines.flatMap((one, at) => (one?.taxes ?? []).map((tax, nth) => [`${id} ${at} ${nth}`, tax])),
    };
    for (const [table, versions] of Object.entries(this.versions)) {
      const now = new Map(rows[table].map(([key, value]) => [key, `${key} ${value ?? ''}`.trim()]));
      for (const key of new Set([...versions.keys(), ...now.keys()])) {
        if (key.split(' ')[0] !== String(id)) continue;
        const all = versions.get(key) ?? [];
        const [text, isDeleted = true] = all.at(-1) ?? [];
        if (now.has(key) ? isDeleted || text !== now.get(key) : !isDeleted)
          all.push([now.get(key) ?? text, !now.has(key)]);
        versions.set(key, all);
      }
    }
  }

  snapshot(records) {
    for (const id of [0, 1, 2, 3, 4, 9])
      this.apply(
        id,
        records.findLast((record) => record.id === id),
      );
  }

  async holdsFor(shop) {
    for (const [table, versions] of Object.entries(this.versions)) {
      const expected = [...versions].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, all]) => all);
      const key = VALUES[table].replace(/, [^,]*$/, '');
      const stored = `SELECT concat_ws(' ', ${VALUES[table]}), _deleted FROM das_shop.${table} ORDER BY ${key}, _load_id, _seq`;
      expect(await shop.sql(stored), table).toEqual(expected.flat());
    }
  }
}

const isGood = (record) => !JSON.stringify(record).includes('bad');
const DEAD_LETTER = { on_error: 'dead_letter' };

/** Each gives a shop, and what delivers a night to it and to the model. */
const WAYS = {
  'one file, which a bad item fails': () => [
    nestedShop(COLUMNS),
    (shop, model, all) => {
      shop.deliver(all);
      if (!all.every((record) => isGood(record) || model.erased.has(record.id))) return 6;
      model.snapshot(all);
    },
  ],
  'one file with dead letters': () => [
    nestedShop(COLUMNS, DEAD_LETTER),
    (shop, model, all) => {
      shop.deliver(all);
      model.snapshot(all);
    },
  ],
  'a log of parts, with a key several times in each': () => [
    nestedShop(COLUMNS, { ...DEAD_LETTER, cursor: 'at', spec_ref: { path: '*.jsonl' } }),
    (shop, model, _, written, night) => {
      shop.deliver(written.toReversed(), `${night}.jsonl`);
      for (const record of written) model.apply(record.id, record);
    },
  ],
  'two parts, which are corrected in turn': () => {
    const parts = [[], []];
    return [
      nestedShop(COLUMNS, { spec_ref: { path: '*.jsonl' } }),
      (shop, model, all, _, night) => {
        parts[night % 2] = all.filter((record) => isGood(record) && (record.id === 9 || record.at % 3));
        shop.deliver(parts[night % 2], `${night % 2}.jsonl`);
        model.snapshot(parts.flat());
      },
    ];
  },
  'a database under a cursor and a sweep': () => [
    nestedShop(
      COLUMNS,
      { ...DEAD_LETTER, cursor: 'at', lookback: 0, spec_ref: { schema: 'main', table: 'orders' } },
      { url: 'duckdb:///shop.duckdb' },
    ),
    async (shop, model, all) => {
      const rows = all.map(({ id, at, lines }) => `(${id}, ${at}, '${JSON.stringify(lines)}'::JSON)`);
      await runInDuckdbFile(
        shop.path('shop.duckdb'),
        `CREATE OR REPLACE TABLE orders AS FROM (VALUES ${rows}) t(id, "at", lines)`,
      );
      model.snapshot(all);
    },
  ],
};

/** What may happen between two nights. Only an erasure may change a version. */
const UPKEEP = {
  prune: (shop) => das.prune(shop.workspace(), { keep: '0d' }),
  rebuild: (shop) => shop.rebuild(),
  erase(shop, model, id) {
    model.erase(id);
    return das.erase(shop.workspace(), 'shop.orders', { keys: [String(id)] });
  },
  widen(shop) {
    shop.define(columnsOf('bigint'));
    return shop.promote();
  },
};
const upkeep = fc.array(fc.tuple(fc.constantFrom('prune', ...Object.keys(UPKEEP)), fc.nat(4)), { maxLength: 1 });

const seeds = Array.from({ length: Number(DAS_MODEL_SEEDS) }, (_, index) => index + Number(DAS_MODEL_FIRST_SEED));

test.each(Object.keys(WAYS).flatMap((way, nth) => seeds.map((seed) => [way, seed * 10 + nth])))(
  '%s, seed %i',
  async (way, seed) => {
    const [shop, deliver] = WAYS[way]();
    if (seed % 3 === 2) shop.write('das.yaml', 'target: { destination: delta }\ndataset: { prefix: das }\n');
    const [model, source] = [new Model(), new Map()];
    let time = 0;
    const nights = fc.sample(fc.tuple(fc.array(edit, { minLength: 3, maxLength: 8 }), upkeep), {
      seed,
      numRuns: Number(DAS_MODEL_NIGHTS),
      unbiased: true,
    });
    for (const [night, [edits, chores]] of nights.entries()) {
      const written = edited(source, edits, () => ++time);
      const exitCode = await deliver(shop, model, [...source.values()], written, night);
      expect((await shop.ingest()).exitCode).toBe(exitCode ?? 0);
      await model.holdsFor(shop);
      for (const [chore, id] of exitCode ? [] : chores) {
        expect((await UPKEEP[chore](shop, model, id)).problems, chore).toEqual([]);
        await model.holdsFor(shop);
      }
    }
    // Without an erased key's rows, the others are numbered anew.
    const columns = model.erased.size > 0 ? '* EXCLUDE (_seq)' : '*';
    const stored = () =>
      shop.sql(
        Object.keys(VALUES)
          .map((table) => `SELECT t::VARCHAR FROM (SELECT ${columns} FROM das_shop.${table}) t`)
          .join(' UNION ALL ')
          .concat(' ORDER BY 1'),
      );
    const before = await stored();
    await shop.rebuild();
    expect(await stored()).toEqual(before);
    await model.holdsFor(shop);
  },
);
