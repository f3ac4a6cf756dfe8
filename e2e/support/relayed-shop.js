import { readdirSync } from 'node:fs';
import { vi } from 'vitest';
import { relayTo } from './relay.js';
import { shopOn } from './shop.js';

/** A bootstrapped shop that reaches PostgreSQL through a relay. `settings` go into its `_source.yml`. */
export async function relayedShop(server, setUp, settings = {}) {
  const relay = await relayTo(server.port);
  const url = (database) => `${server.url(database).replace(`:${server.port}`, `:${relay.port}`)}?sslmode=disable`;
  const shop = await shopOn(server, `${setUp}; ANALYZE`, { url });
  const file = 'contracts/shop/_source.yml';
  const lines = Object.entries(settings).map(([name, value]) => `${name}: ${value}\n`);
  shop.write(file, shop.read(file) + lines.join(''));
  await shop.bootstrap();
  await vi.waitUntil(relay.isIdle, { timeout: 10_000, interval: 5 });
  relay.mostOpen = 0;
  return {
    ...shop,
    relay,
    /** How many slices were asked of the server since the last call. */
    copies() {
      const count = relay.sent.split('COPY (').length - 1;
      relay.sent = '';
      return count;
    },
    /** The rows of each slice of the latest load. */
    sliceRows(table) {
      const folder = `landing/shop/${table}/_loads`;
      const manifest = shop.read(`${folder}/${readdirSync(shop.path(folder)).sort().at(-1)}/manifest.json`);
      return JSON.parse(manifest).slices.map(({ rows }) => rows);
    },
  };
}
