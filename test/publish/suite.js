import { describe, expect, test } from 'vitest';
import { publishing } from './shop.js';
import { everyValue } from './values.js';

const MONDAY = [
  [1, 'Ada', '10.5'],
  [2, 'Bo', '20.25'],
  [3, 'Cy', '30.75'],
];
const TUESDAY = [
  [1, 'Ada', '10.5'],
  [2, 'Bo', '21.25'],
  [4, 'Di', '40.5'],
];

/** For a model, which then needs no ingest. */
const given = (rows) =>
  `(VALUES ${rows.map(([id, name, amount]) => `(${id}::BIGINT, '${name}', ${amount}::DECIMAL(12,2))`)}) AS t(id, customer, amount)`;

/**
 * What every publisher must do. `target.create()` gives a new, empty target: its `entry`, and for its table `orders`,
 * by the target's own means, `rows(shop)`, `remove(shop)`, `edit(shop)`, which spoils a row, and `occupy(shop)`.
 */
export function conformance(type, target) {
  const isWorkbook = type === 'xlsx';
  const start = async (settings = {}) => {
    const own = await target.create();
    const shop = publishing({ ...own.entry, ...settings }, { env: own.env });
    const rows = async () =>
      (await own.rows(shop)).map(([id, customer, amount]) => [Number(id), customer, String(Number(amount))]).sort();
    return { shop, own, rows, configure: (more) => shop.configure({ ...settings, ...more }) };
  };

  // These are the CSV publisher with another way to write and read values, so they skip what does not depend on that.
  const isTwin = ['json', 'jsonl', 'parquet'].includes(type);
  describe(type, () => {
    test.each(isTwin ? [] : isWorkbook ? ['replace'] : ['replace', 'upsert'])(
      '%s makes the target equal, and does so again when it is gone',
      async (mode) => {
        const { shop, own, rows } = await start({ mode });
        await shop.orders(MONDAY);
        expect(await shop.publish({ dryRun: true })).toMatchObject({ problems: [], counts: { new: 3 } });
        expect(await shop.publish()).toMatchObject({ problems: [], counts: { rows: 3, new: 3 } });
        expect((await shop.publish()).outcome).toBe(isWorkbook ? 'published' : 'unchanged');

        await shop.orders(TUESDAY);
        await shop.publish({ dryRun: true });
        expect(await rows()).toEqual(MONDAY);
        const { counts, problems } = await shop.publish();
        expect([problems, await rows()]).toEqual([[], TUESDAY]);
        if (mode === 'upsert' && !isWorkbook)
          expect(counts).toEqual({ rows: 3, new: 1, changed: 1, deleted: 1, rejected: 0 });

        await own.remove(shop);
        expect([(await shop.publish()).problems, await rows()]).toEqual([[], TUESDAY]);
        await shop.orders([]);
        expect([(await shop.publish()).problems, await rows()]).toEqual([[], []]);
      },
    );

    test.skipIf(isWorkbook || isTwin)(
      'append doubles nothing, also after a rebuild (a workbook has no append)',
      async () => {
        const { shop, rows } = await start({ mode: 'append' });
        const twice = [...MONDAY, MONDAY[0]];
        await shop.orders(twice, {});
        await shop.publish();
        shop.removeWarehouse();
        await shop.rebuild();
        expect((await shop.publish()).outcome).toBe('unchanged');
        await shop.orders([...TUESDAY, MONDAY[0], MONDAY[0]], {});
        expect(await shop.publish()).toMatchObject({ problems: [], counts: { rows: 7, new: 3 } });
        expect(await rows()).toEqual([...twice, ...TUESDAY].sort());
      },
    );

    test.skipIf(isWorkbook)('append by key changes no row, and keeps them when a column is added', async () => {
      const { shop, rows, configure } = await start();
      configure({ mode: 'append', key: 'id', tables: ['gold.orders'] });
      await shop.model('orders', `SELECT * FROM ${given(MONDAY)}`);
      await shop.publish();
      await shop.model('orders', `SELECT *, 1 AS extra FROM ${given(TUESDAY)}`);
      const { problems, published } = await shop.publish();
      expect([problems, await rows()]).toEqual([[], [...MONDAY, TUESDAY[2]]]);
      expect(published[0].notices).toEqual([expect.stringContaining('old values of 2 rows')]);
      await shop.model('orders', `SELECT id, amount FROM ${given(TUESDAY)}`);
      expect((await shop.publish()).problem).toMatchObject({ code: 'DAS430', message: /would lose customer/ });
    });

    test.skipIf(isTwin || isWorkbook)('columns may come, go and change their type', async () => {
      const { shop, rows } = await start({ mode: 'upsert', key: 'id', tables: ['gold.orders'] });
      for (const more of ["id::INTEGER AS extra, 'x' AS old", 'id::BIGINT AS extra, 1 AS new', "'a' AS extra"]) {
        await shop.model('orders', `SELECT *, ${more} FROM ${given(MONDAY)}`);
        expect([(await shop.publish()).problems, await rows()]).toEqual([[], MONDAY]);
      }
    });

    test.skipIf(isTwin)("somebody's table waits to be adopted; an edit is undone, or stops das at a file", async () => {
      const { shop, own, rows, configure } = await start();
      await shop.orders(MONDAY);
      await own.occupy(shop);
      expect(await shop.publish()).toMatchObject({ exitCode: 4, outcome: 'failed', problem: { code: 'DAS430' } });
      configure({ adopt: true });
      expect([(await shop.publish()).problems, await rows()]).toEqual([[], MONDAY]);
      configure({ mode: 'upsert' });
      expect((await shop.publish()).problems).toEqual([]);

      await own.edit(shop);
      const report = await shop.publish();
      if (own.isFile) expect(report.problem.message).toContain('has been changed since das wrote it');
      else expect([report.counts.changed, await rows()]).toEqual([1, MONDAY]);
    });

    test('every value arrives exactly, or is refused by name', async () => {
      const { shop, configure } = await start({ mode: 'upsert', key: 'id', tables: ['gold.orders'] });
      const { sql, count, refused } = everyValue(type);
      await shop.model('orders', sql);
      if (refused.length > 0) expect((await shop.publish()).problem.code).toBe('DAS630');
      const expected = Object.fromEntries(
        ['whole', 'share', 'single', 'instant'].map((column) => [
          column,
          `(SELECT min(${column}) FROM orders) = (SELECT min(${column}) FROM gold.orders)`,
        ]),
      );
      configure({ on_error: 'dead_letter', expect: expected });
      const { problems, counts, rejects } = await shop.publish();
      expect([problems, counts.rows]).toEqual([[], count - refused.length]);
      expect(rejects.map(({ reason }) => reason.split(' ')[0]).sort()).toEqual(refused.sort());
      if (!isWorkbook) expect((await shop.publish()).outcome).toBe('unchanged');
    });
  });
}
