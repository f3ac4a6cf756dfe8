import { expect } from 'vitest';
import { daysAgo, ordersOn, range } from './orders.js';

/** Starts some work once the first rows have landed, and keeps the count of rows at each step. */
function midRead(work) {
  const seen = { counts: [] };
  const onProgress = ({ type, rows }) => {
    if (type !== 'land' || !rows) return;
    seen.counts.push(rows);
    seen.work ??= work();
  };
  return { seen, onProgress };
}

export function disturbances(suite) {
  const { check } = suite;

  for (const [reads, cursor] of [['a complete read'], ['a cursor', 'updated_at']]) {
    check(`a writer during ${reads} costs no row, and the next run converges`, ['writer'], async () => {
      const orders = await ordersOn(suite, 600, { slices: { rows: 100 }, ...(cursor && { cursor }) });
      await orders.ingested();
      await orders.update(range(1, 600), { amount: '1.00', updated_at: daysAgo(1) });
      orders.limitRate(1500);

      // At both ends, so that some rows change behind the reader and some ahead of it.
      const removed = [];
      const { seen, onProgress } = midRead(async () => {
        for (const step of range(1, 10)) {
          removed.push(step, 601 - step);
          await orders.remove(removed.slice(-2));
          await orders.insert([-step, 600 + step], { updated_at: daysAgo(0) });
          await orders.update([20 + step, 580 - step], { amount: '2.00', updated_at: daysAgo(0) });
        }
      });
      await orders.ingested({ onProgress });
      await seen.work;
      expect(await orders.currentIds()).toEqual(expect.arrayContaining(range(11, 590)));
      expect(removed).toEqual(expect.arrayContaining(await orders.deletedIds()));

      await orders.ingested();
      await orders.expectCurrent();
      expect(await orders.deletedIds()).toEqual(removed.sort((a, b) => a - b));
    });
  }

  check('a backend that is killed mid-read costs no row, and doubles none', ['backend'], async () => {
    // More than the sockets hold, so that the server is still sending.
    const orders = await ordersOn(suite, 5000, { key: [], values: { note: 'x'.repeat(3900) } });
    orders.limitRate(8000);
    const { seen, onProgress } = midRead(() => orders.database.killBackends());
    expect((await orders.ingested({ onProgress })).counts).toMatchObject({ landed: 5000, new: 5000 });
    expect(await seen.work).toBeGreaterThan(0);
    const beganAgain = seen.counts.some((rows, index) => rows <= seen.counts[index - 1]);
    expect(beganAgain).toBe(true);
    await orders.expectCurrent();
  });

  check('an interrupted read deletes nothing, and the same command finishes it', [], async () => {
    const orders = await ordersOn(suite, 400, { slices: { rows: 100 } });
    await orders.ingested();
    await orders.update([1, 400], { amount: '1.00' });
    const interrupt = new AbortController();
    const { onProgress } = midRead(() => interrupt.abort());
    expect((await orders.ingest({ onProgress, signal: interrupt.signal })).exitCode).toBe(130);
    expect(await orders.currentIds()).toEqual(range(1, 400));
    expect((await orders.ingested()).counts).toMatchObject({ changed: 2, deleted: 0 });
    await orders.expectCurrent();
  });
}
