import { expect } from 'vitest';
import { daysAgo, ordersOn, range } from './orders.js';

export function changes(suite) {
  const { check } = suite;

  check('changes, deletes and a restored row become versions, and verify sees each', [], async () => {
    const orders = await ordersOn(suite, 30);
    expect((await orders.ingested()).counts).toMatchObject({ new: 30 });
    await orders.update([1], { amount: '-0.01' });
    await orders.update([2], { note: null });
    await orders.remove([3]);
    await orders.insert([31]);
    expect(await orders.verify()).toMatchObject({ exitCode: 7, changed: 2, extra: 1, missing: 1 });
    expect((await orders.ingested()).counts).toMatchObject({ new: 1, changed: 2, deleted: 1, unchanged: 27 });
    await orders.expectCurrent();

    await orders.insert([3]);
    await orders.ingested();
    await orders.expectCurrent();
    expect(await orders.verify()).toMatchObject({ exitCode: 0, matches: true });
  });

  check('a cursor misses no row, and the sweep finds deletes', [], async () => {
    const orders = await ordersOn(suite, 60, { cursor: 'updated_at' });
    const newest = daysAgo(1);
    await orders.update([1], { updated_at: newest });
    await orders.update([2], { updated_at: daysAgo(-400) });
    await orders.update([3], { updated_at: null });
    await orders.ingested();

    await orders.insert([61], { updated_at: newest });
    // Committed late, with a stamp from before the watermark.
    await orders.update([40], { amount: '1.00', updated_at: daysAgo(1 + 1 / 24) });
    await orders.update([41], { amount: '2.00', updated_at: daysAgo(0) });
    await orders.update([3], { amount: '3.00' });
    await orders.remove([50, 51]);
    expect((await orders.ingested()).counts).toMatchObject({ landed: 6, new: 1, changed: 3, deleted: 2 });
    await orders.expectCurrent();
  });

  check('a whole number is a cursor, from das.initial on', [], async () => {
    const orders = await ordersOn(suite, 120, { cursor: 'id', initial: 9, lookback: 5, deletes: 'ignore' });
    expect((await orders.ingested()).counts).toMatchObject({ new: 112 });
    await orders.insert(range(121, 123));
    expect((await orders.ingested()).counts).toMatchObject({ landed: 9, new: 3 });
    await orders.expectCurrent(({ id }) => id >= 9);
  });

  check('a checksum skips a table until any value changes', ['checksum'], async () => {
    const orders = await ordersOn(suite, 20, { checksum: true });
    await orders.ingested();
    expect(await orders.ingested()).toMatchObject({ outcome: 'unchanged', loads: [] });
    // A collation takes the first two for no change, and a careless checksum the last two.
    for (const values of [
      { region: 'eu' },
      { region: 'eu ' },
      { region: 'e', note: 'u' },
      { region: 'eu', note: null },
    ]) {
      await orders.update([1], values);
      expect((await orders.ingested()).counts).toMatchObject({ changed: 1 });
    }
    await orders.expectCurrent();
  });
}
