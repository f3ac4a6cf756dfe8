import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { parseDocument } from 'yaml';
import { project } from '../test/support/project.js';
import { everythingWritten } from '../test/support/rest.js';
import { freePort, HOST, installed, startServer } from './support/server.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const CONTRACT = 'contracts/shop/orders.odcs.yaml';

const order = (id, day, more) => ({
  id,
  customer: `Kund "${id}" Åström`,
  amount: `${id}.25`,
  note: id % 2 ? null : `note ${id}`,
  updated_at: new Date(Date.UTC(2026, 0, day)).toISOString().replace('.000', ''),
  ...more,
});
const firstNight = (count) => Array.from({ length: count }, (_, index) => order(index + 1, index + 1));
/** One update, one insert and one delete. */
const nextNight = (orders, night) => [
  order(orders[1].id, 300 + night, { amount: `${night}.75` }),
  ...orders.slice(2),
  order(1000 + night, 300 + night),
];

async function started(program, args) {
  const port = await freePort();
  const server = await startServer(program, [...args, '--host', HOST, '--port', String(port)], port, {
    env: { ...process.env, PYTHONDONTWRITEBYTECODE: '1' },
  });
  onTestFinished(server.stop);
  return `http://${HOST}:${port}`;
}

async function send(method, url, body, headers) {
  const response = await fetch(url, {
    method,
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
  expect(response.ok).toBe(true);
}

/** A first load, a complete one after changes, and then two with a cursor. `publish` puts the orders on the server. */
async function threeNights(shop, orders, publish, cursorParam) {
  const das = async (...args) => {
    const { code, stdout, stderr } = await shop.cli(...args, '--json');
    expect(code, stdout + stderr).toBe(0);
    return JSON.parse(stdout);
  };
  const ingest = async (rows) => {
    await publish(rows);
    const { resources } = await das('ingest');
    const current = await shop.sql(
      `SELECT id::INTEGER, customer, amount::DECIMAL(12, 2)::VARCHAR, note, strftime(updated_at, '%Y-%m-%dT%H:%M:%SZ')
       FROM das_shop.orders__current ORDER BY 1`,
    );
    expect(current).toEqual(rows.map(Object.values));
    return resources.find(({ resource }) => resource === 'shop.orders').counts;
  };
  await publish(orders);
  await das('contract', 'bootstrap', 'shop');
  expect(await ingest(orders)).toMatchObject({ landed: orders.length, new: orders.length });
  const second = nextNight(orders, 1);
  expect(await ingest(second)).toMatchObject({ landed: orders.length, new: 1, changed: 1, deleted: 1 });

  const contract = parseDocument(shop.read(CONTRACT));
  const properties = contract.get('customProperties');
  const endpoint = properties.items.find((item) => item.get('property') === 'das.endpoint').get('value');
  if (cursorParam) endpoint.set('cursor_param', cursorParam);
  properties.add({ property: 'das.cursor', value: 'updated_at' });
  shop.write(CONTRACT, String(contract));
  await ingest(second);
  const third = nextNight(second, 2);
  expect(await ingest(third)).toMatchObject({ landed: 3, new: 1, changed: 1, deleted: 1 });
  return third;
}

test('json-server, which has no spec', async () => {
  const data = project();
  let held = firstNight(230);
  data.write('db.json', JSON.stringify({ orders: held }));
  const url = await started(process.execPath, [
    here('node_modules/json-server/lib/cli/bin.js'),
    data.path('db.json'),
    '--quiet',
  ]);
  const publish = async (orders) => {
    for (const { id } of held) if (!orders.some((kept) => kept.id === id)) await send('DELETE', `${url}/orders/${id}`);
    for (const row of orders.filter((row) => !held.includes(row))) {
      const exists = held.some(({ id }) => id === row.id);
      await send(exists ? 'PUT' : 'POST', `${url}/orders/${exists ? row.id : ''}`, row);
    }
    held = orders;
  };
  const shop = project({ url: `${url}/orders?_page=1&_limit=50`, type: 'openapi' });
  await threeNights(shop, held, publish, 'updated_at_gte');
});

test('FastAPI, with a bearer token and a child resource', async () => {
  const url = await started(installed('fastapi', 'uvicorn'), ['rest-api:app', '--app-dir', here('support')]);
  const linesOf = ({ id }) => Array.from({ length: id % 3 }, (_, index) => ({ id: index + 1, sku: `${id}-${index}` }));
  const publish = (orders) =>
    send(
      'PUT',
      `${url}/orders`,
      orders.map((row) => ({ ...row, lines: linesOf(row) })),
      { authorization: 'Bearer hunter2' },
    );
  const shop = project({ url, type: 'openapi', auth: 'bearer', env: { SHOP__TOKEN: 'hunter2' } });
  const orders = await threeNights(shop, firstNight(45), publish);
  expect(
    await shop.sql('SELECT order_id::INTEGER, id::INTEGER, sku FROM das_shop.order_lines__current ORDER BY ALL'),
  ).toEqual(orders.flatMap((row) => linesOf(row).map(({ id, sku }) => [row.id, id, sku])));
  expect(everythingWritten(shop).includes('hunter2')).toBe(false);
});
