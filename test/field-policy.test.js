import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { project } from './support/project.js';

const login = {
  user: 'ann',
  password: 'hunter2',
  min: 1,
  keys: [{ code: 'hunter3' }],
  sent: ['{"otp": "hunter4", "n": 1.10}', '[draft]'],
};
const FILES = {
  jsonl: `${JSON.stringify({ id: 1, login })}\n`,
  csv: `id,login\n1,"${JSON.stringify(login).replaceAll('"', '""')}"\n`,
  xml: '<users><user><id>1</id><login><user>ann</user><password>hunter2</password></login></user></users>',
};

async function land(exclude, format = 'jsonl') {
  const shop = project();
  shop.write(`data/users.${format}`, FILES[format]);
  const spec_ref = { path: `users.${format}`, xpath: format === 'xml' ? '/users/user' : undefined };
  shop.contract('users', { id: 'integer', login: 'json' }, { exclude, spec_ref });
  const report = await shop.land();
  const parts = readdirSync(shop.root, { recursive: true }).filter((name) => name.endsWith('.gz'));
  return { ...report, landed: parts.map((name) => gunzipSync(readFileSync(shop.path(name)))).join('') };
}

test.each([
  ['login.pasword', 'jsonl'],
  ['login.passwrod', 'csv'],
  ['login.pasword', 'xml'],
  ['logn.password', 'jsonl'],
])('the misspelt path %s lands nothing from %s', async (path, format) => {
  const { problems, landed } = await land([path], format);
  expect(problems).toMatchObject([{ code: 'DAS602', help: expect.stringContaining('if login.password is meant') }]);
  expect(landed).toBe('');
});

test.each(['login.keys.code', 'login.keys[*].code', 'login.keys[].code', '$.login.keys[0].code'])(
  '%s takes the member out of a list',
  async (path) => {
    const { landed, notices } = await land([path]);
    expect(landed).toContain('"keys":[{}]');
    expect(notices).toEqual([]);
  },
);

test('a path leads into JSON that stands in a string', async () => {
  const { landed } = await land(['login.sent.otp']);
  expect(JSON.parse(landed)._data.login.sent).toEqual(['{"n":1.10}', '[draft]']);
});

test('a path that takes nothing out is named, and a short name is not taken for another', async () => {
  const { exitCode, notices } = await land(['login.code', 'login.pin', 'login.password']);
  expect(exitCode).toBe(0);
  expect(notices).toEqual([expect.stringContaining('took nothing out for login.code, login.pin:')]);
});

test('a field that is written as a path does not land', async () => {
  const shop = project();
  shop.write('data/users.csv', 'id,password\n1,hunter2\n');
  shop.contract('users', { id: 'integer' }, { exclude: ['$.password'], spec_ref: { path: 'users.csv' } });
  expect((await shop.land()).problems).toMatchObject([{ code: 'DAS602' }]);
});

test('a masked field that the first record leaves out loads by the advice given', async () => {
  const shop = project({ env: { DAS_MASK_KEY: 'a key for this test' } });
  shop.write('data/users.jsonl', '{"id":1}\n{"id":2,"email":"ann@example.com"}\n');
  const contract = (sparse) =>
    shop.contract(
      'users',
      { id: 'integer', email: { type: 'varchar', das: { mask: true, sparse } } },
      { spec_ref: { path: 'users.jsonl' } },
    );
  contract(false);
  expect((await shop.ingest()).problems).toMatchObject([{ help: expect.stringContaining('das.sparse') }]);
  contract(true);
  await shop.ingest();
  expect(await shop.sql('SELECT id, length(email)::INTEGER FROM das_shop.users ORDER BY id')).toEqual([
    [1, null],
    [2, 64],
  ]);
});
