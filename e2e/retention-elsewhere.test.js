import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { withLanding } from '../src/run/stores.ts';
import { holders, PEOPLE, peopleFile } from '../test/support/retention.js';
import { startMinio } from './support/buckets.js';

/** Prunes, adds a column, erases and ingests again. `copies` finds where the erased name still stands. */
async function pruneAndErase(shop, copies) {
  for (const name of ['a', 'b']) expect((await shop.night([`1,${name},x`, `7,Zelda ${name},y`])).problems).toEqual([]);
  expect(await shop.prune()).toMatchObject({ problems: [], loads: [1] });
  shop.define({ ...PEOPLE, town: 'varchar' });
  expect((await shop.promote()).problems).toEqual([]);
  expect(await copies()).not.toEqual([]);
  expect(await shop.erase(['7'])).toMatchObject({ problems: [], landedRows: 1, versions: 2 });
  expect(await copies()).toEqual([]);
  expect((await shop.night(['1,c,x', '7,Zelda,y'])).counts).toMatchObject({ landed: 1, changed: 1 });
  expect((await shop.rebuild()).problems).toEqual([]);
  expect(await shop.versions()).toEqual(['1 1 a', '2 1 b', '3 1 c']);
  expect(await copies()).toEqual([]);
}

test('with the landing zone in a bucket', async () => {
  const minio = await startMinio();
  onTestFinished(minio.stop);
  const shop = peopleFile({}, { header: 'id,name,town', env: { ...minio.env, DAS_LANDING_URL: minio.url() } });
  await pruneAndErase(shop, () =>
    withLanding(shop.workspace(), async (store) => {
      const found = [];
      for (const key of await store.list('')) {
        const bytes = await store.read(key);
        if ((key.endsWith('.gz') ? gunzipSync(bytes) : bytes).includes('Zelda')) found.push(key);
      }
      return found;
    }),
  );
});

test('with Delta tables for a warehouse', async () => {
  const shop = peopleFile({}, { header: 'id,name,town' });
  shop.write('das.yaml', 'target: { destination: delta }\ndataset: { prefix: das }\n');
  await pruneAndErase(shop, async () => holders(shop, 'Zelda').filter((name) => name.startsWith('lake')));
});
