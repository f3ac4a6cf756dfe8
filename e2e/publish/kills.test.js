import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { duck, publishing } from '../../test/publish/shop.js';
import { BIN } from '../../test/support/project.js';
import { mongoDatabases, postgresDatabases } from './servers.js';

const [newPostgres, newMongo] = [postgresDatabases(), mongoDatabases()];
const KILLS = Number(process.env.DAS_KILLS ?? 10);
const NIGHTS = Math.max(3, Math.floor(KILLS / 10));
const CUSTOMERS = 'SELECT customer, sum(amount) AS total FROM das_shop.orders__current GROUP BY ALL';

const ordersOn = (night) =>
  Array.from({ length: 600 }, (_, index) => [index + night * 50, `c${index % 7}`, index % 3 ? 1 : night]);

/** Entries that lead to new targets, and what those hold, as their own servers tell it. */
async function targets(shop, folder) {
  const [postgres, mongo] = [await newPostgres(), newMongo()];
  const family = [
    { table: 'gold.customers', key: 'customer' },
    { table: 'shop.orders', mode: 'upsert', references: { customers: 'customer' } },
    { table: 'das_shop.orders', name: 'versions', mode: 'append' },
  ];
  const entries = [
    { to: postgres.url, tables: family, foreign_keys: 'defer', indexes: 'rebuild' },
    { to: mongo.url, tables: [{ table: 'shop.orders', mode: 'upsert' }, 'gold.customers'] },
    { to: `${folder}/orders.csv`, tables: ['shop.orders'], mode: 'append' },
    { to: `${folder}/reports.duckdb`, tables: ['shop.orders'], mode: 'upsert' },
    { to: `${folder}/lake`, format: 'delta', tables: ['shop.orders'], mode: 'upsert' },
  ].map((entry, index) => ({ name: `${folder}-${index}`, ...entry }));
  const digest = (table) => `(SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM ${table} t) AS ${table}`;
  const contents = async () => [
    await postgres.sql(`SELECT ${['customers', 'orders', 'versions'].map(digest)}`),
    await postgres.sql(`SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'orders'::regclass
      UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1`),
    await mongo.database
      .collection('orders')
      .find({}, { projection: { _id: 0 }, sort: { id: 1 } })
      .toArray(),
    (await mongo.database.listCollections().toArray()).map(({ name }) => name).sort(),
    shop.read(`${folder}/orders.csv`).split('\n').sort(),
    await duck('FROM orders ORDER BY id', shop.path(`${folder}/reports.duckdb`)),
  ];
  return { entries, contents, postgres };
}

/** Kills das a little after it has begun on its nth table. */
async function killAt(shop, nth, delay) {
  const child = spawn(process.execPath, [BIN, 'publish', 'hit-*'], {
    cwd: shop.root,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let begun = 0;
  child.stderr.on('data', (text) => {
    const before = begun;
    begun += String(text).split(': publishing').length - 1;
    if (before < nth && begun >= nth) sleep(delay).then(() => child.kill('SIGKILL'));
  });
  return (await once(child, 'exit'))[1] === 'SIGKILL';
}

test(`after ${KILLS} kills, the reruns' checksums equal those of undisturbed runs`, async () => {
  const shop = publishing({ to: 'unused.csv' });
  const [calm, hit] = [await targets(shop, 'calm'), await targets(shop, 'hit')];
  shop.write(
    'das.yaml',
    shop.read('das.yaml').replace(/^publish:.*/ms, stringify({ publish: [...calm.entries, ...hit.entries] })),
  );
  const checksums = async (selector) => {
    const { problems, published } = await shop.publish({ selectors: [selector] });
    expect(problems).toEqual([]);
    return published.map(({ counts, checksum }) => [counts.rows, checksum]);
  };
  let [kills, tries] = [0, 0];
  for (let night = 1; night <= NIGHTS; night++) {
    await shop.orders(ordersOn(night));
    if (night === 1) await shop.model('customers', CUSTOMERS);
    for (; kills < (KILLS * night) / NIGHTS; tries++)
      kills += await killAt(shop, 1 + Math.floor((tries % 10) * 0.8), (tries * 37) % 60);
    expect(await checksums('hit-*')).toEqual(await checksums('calm-*'));
    expect(await hit.contents()).toEqual(await calm.contents());
    for (const { postgres } of night === 1 ? [calm, hit] : []) await postgres.sql('CREATE INDEX ON orders (amount)');
  }
});
