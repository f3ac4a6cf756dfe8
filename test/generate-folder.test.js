import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generate, validate } from '../src/index.ts';
import { project } from './support/project.js';

const ORDERS = 'out/shop/orders.schema.json';
const ITEMS = 'out/shop/items.schema.json';

async function generated() {
  const shop = project();
  shop.contract('orders', { id: 'integer' });
  shop.contract('items', { id: 'integer' });
  const run = (options) => generate(shop.workspace(), 'json-schema', { out: 'out', ...options });
  await run();
  return { ...shop, run };
}

test('--check names stale, missing and left-over files, and writes nothing', async () => {
  const shop = await generated();
  const check = () => shop.cli('generate', 'json-schema', '--out', 'out', '--check');
  expect(await check()).toEqual({ code: 0, stdout: 'out: 2 files up to date\n', stderr: '' });
  const before = shop.read(ORDERS);
  shop.contract('orders', { id: 'bigint' });
  shop.contract('users', { id: 'integer' });
  shop.remove('contracts/shop/items.odcs.yaml');
  const { code, stderr } = await check();
  expect(code).toBe(7);
  expect(stderr).toMatch(
    /items.schema.json {2}is left over\n.*orders.schema.json {2}is stale\n.*users.schema.json {2}is missing/,
  );
  expect(shop.read(ORDERS)).toBe(before);
  expect((await shop.cli('generate', 'json-schema', '--out', 'out')).stdout).toBe(
    'out: 2 files written, 0 unchanged, 1 removed\n',
  );
  expect(readdirSync(shop.path('out/shop'))).toEqual(['orders.schema.json', 'users.schema.json']);
  expect((await shop.run({ check: true })).exitCode).toBe(0);
});

test("others' files in the folder stay, and one that is in the way stops the run", async () => {
  const shop = await generated();
  shop.write('out/shop/notes.txt', 'mine');
  await generate(shop.workspace(), 'typescript', { out: 'out' });
  await shop.run({ selectors: ['shop.orders'] });
  expect([ITEMS, 'out/shop/notes.txt', 'out/shop.ts'].map((path) => existsSync(shop.path(path)))).toEqual([
    false,
    true,
    true,
  ]);

  const before = shop.read(ORDERS);
  shop.write(ITEMS, 'mine');
  shop.contract('orders', { id: 'bigint' });
  await expect(shop.run({ force: true })).rejects.toMatchObject({
    problems: [{ code: 'DAS420', details: ['shop/items.schema.json  was not written by das'] }],
  });
  expect([shop.read(ITEMS), shop.read(ORDERS)]).toEqual(['mine', before]);
});

test('an edited file is replaced or removed only by force', async () => {
  const shop = await generated();
  const before = shop.read(ORDERS);
  for (const path of [ORDERS, ITEMS]) shop.write(path, 'edited');
  shop.remove('contracts/shop/items.odcs.yaml');
  expect((await shop.run({ check: true })).exitCode).toBe(7);
  await expect(shop.run()).rejects.toThrow('would replace 2 files of yours');
  await shop.run({ force: true });
  expect([shop.read(ORDERS), existsSync(shop.path(ITEMS))]).toEqual([before, false]);
});

test("git's line ends are no edit, and the list cannot name a file outside the folder", async () => {
  const shop = await generated();
  const list = 'out/.das-generate-json-schema';
  shop.write(list, `${shop.read(list)}${'0'.repeat(64)}  ../das.yaml\n`);
  for (const path of [ORDERS, list]) shop.write(path, shop.read(path).replaceAll('\n', '\r\n'));
  expect((await shop.run({ check: true })).problems).toEqual([]);
  shop.contract('orders', { id: 'bigint' });
  expect((await shop.run()).files.map(({ state }) => state)).toEqual(['current', 'stale']);
});

test('a broken contract changes nothing, and a slip is named', async () => {
  const shop = await generated();
  await expect(generate(shop.workspace(), 'typscript')).rejects.toMatchObject({
    problems: [{ help: 'did you mean typescript?' }],
  });
  await expect(generate(shop.workspace(), 'sql', { dialect: 'postgresql' })).rejects.toMatchObject({
    problems: [{ help: 'did you mean postgres?' }],
  });
  await expect(shop.run({ dialect: 'mysql' })).rejects.toThrow('json-schema has no dialects');
  shop.contract('items', { id: 'intger' });
  await expect(shop.run()).rejects.toThrow('unknown type intger');
  expect(existsSync(shop.path(ITEMS))).toBe(true);
});

test.each(['typescript', 'zod', 'json-schema', 'sql', 'dbt', 'catalog'])(
  '%s does not depend on where the workspace is',
  async (name) => {
    const lists = [];
    for (const shop of [await generated(), await generated()]) {
      await generate(shop.workspace(), name);
      lists.push(shop.read(`generated/${name}/.das-generate-${name}`));
    }
    expect(lists[0]).toMatch(/^[\da-f]{64} /);
    expect(lists[1]).toBe(lists[0]);
  },
);

test('validate warns of a check that cannot be run', async () => {
  const shop = project();
  shop.contract('orders', { id: { type: 'integer', quality: [{ metric: 'nulValues', mustBe: 0 }] } });
  const { problems, warnings } = await validate(shop.workspace());
  expect(problems).toEqual([]);
  expect(warnings).toMatchObject([{ code: 'DAS308', message: expect.stringContaining('did you mean nullValues?') }]);
});
