import { expect } from 'vitest';
import { ordersOn } from './orders.js';

const REGION = "Côte d'Azur";
const isInRegion = ({ region }) => region === REGION;

export function reading(suite) {
  const { check } = suite;
  const slicesRead = async (orders) => Number(await orders.sql('SELECT count(DISTINCT _slice) FROM das_shop.orders'));

  check('a filter is pushed to the source, and a row that leaves it is deleted', [], async () => {
    const orders = await ordersOn(suite, 30);
    orders.contract({ filter: orders.database.filter('region', REGION) });
    expect((await orders.ingested()).counts).toMatchObject({ landed: 10 });
    await orders.update([3], { region: 'EU' });
    expect((await orders.ingested()).counts).toMatchObject({ deleted: 1 });
    await orders.expectCurrent(isInRegion);
  });

  check('a query is read like a table, under a cursor too', ['query'], async () => {
    const orders = await ordersOn(suite, 30);
    const columns = ['id', 'amount', 'updated_at'];
    const query = orders.database.query('orders', columns, 'region', REGION);
    orders.contract({ spec_ref: { query }, cursor: 'updated_at' }, columns);
    expect((await orders.ingested()).counts).toMatchObject({ new: 10 });
    await orders.remove([30]);
    expect((await orders.ingested()).counts).toMatchObject({ landed: 1, deleted: 1 });
    await orders.expectCurrent(isInRegion, columns);
  });

  check('slices of the key hold every row once, whatever its gaps', [], async () => {
    const orders = await ordersOn(suite, 400, { slices: { rows: 100 } });
    await orders.insert([-2_000_000_000, 0, 2_000_000_000], { updated_at: null, amount: null });
    expect((await orders.ingested()).counts).toMatchObject({ landed: 403, new: 403 });
    expect(await slicesRead(orders)).toBeGreaterThanOrEqual(4);
    await orders.expectCurrent();
  });

  check('date windows hold every row once, with no key and with NULLs', ['dateSlices'], async () => {
    const orders = await ordersOn(suite, 200, { key: [], slices: { column: 'updated_at', every: 'week' } });
    await orders.update([7, 8], { updated_at: null });
    expect((await orders.ingested()).counts).toMatchObject({ landed: 200 });
    expect(await slicesRead(orders)).toBeGreaterThanOrEqual(5);
    await orders.expectCurrent();
  });
}
