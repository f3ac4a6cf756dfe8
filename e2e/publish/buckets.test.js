import { afterAll, beforeAll, expect, test } from 'vitest';
import { publishing } from '../../test/publish/shop.js';
import { startMinio } from '../support/buckets.js';

let minio;
beforeAll(async () => {
  minio = await startMinio();
});
afterAll(() => minio?.stop());

test('files and Delta tables are published to a bucket', async () => {
  const shop = publishing({ mode: 'append' }, { env: minio.env });
  const entries = [{ to: 's3://das/orders.csv' }, { to: 's3://das/lake', format: 'delta', schema: 'sales' }];
  for (const id of [1, 2]) {
    shop.configure(entries[0]);
    await shop.orders([[id, 'Ada', '1.50']]);
    for (const entry of entries) {
      shop.configure(entry);
      expect(await shop.publish()).toMatchObject({ problems: [], counts: { rows: id, new: 1 } });
    }
  }
  expect(await (await minio.request('das/orders.csv')).text()).toBe('id,customer,amount\n1,Ada,1.50\n2,Ada,1.50\n');
  expect((await minio.request(`das/lake/sales/orders/_delta_log/${'1'.padStart(20, '0')}.json`)).status).toBe(200);
});
