import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutMembers } from '../src/landing/without-members.ts';
import { project } from './support/project.js';
import { holders } from './support/retention.js';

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

function maskedUsers(format, { sparse = true } = {}) {
  const shop = project({ env: { DAS_MASK_KEY: 'a key for this test' } });
  const spec_ref = { path: `users.${format}`, xpath: format === 'xml' ? '/users/user' : undefined };
  const define = (aliases = [], options = {}) => {
    const email = { type: 'varchar', das: { mask: true, sparse, aliases } };
    shop.contract('users', { id: 'integer', email }, { spec_ref, ...options });
  };
  const elements = (record) => Object.entries(record).map(([name, value]) => `<${name}>${value}</${name}>`);
  const write = {
    csv: (records) => [Object.keys(records[0]), ...records.map(Object.values)].join('\n'),
    jsonl: (records) => records.map((record) => JSON.stringify(record)).join('\n'),
    xml: (records) => `<users>${records.map((record) => `<user>${elements(record).join('')}</user>`).join('')}</users>`,
  }[format];
  define();
  const night = (...records) => {
    shop.write(`data/users.${format}`, write(records));
    return shop.land();
  };
  return { ...shop, define, night };
}

test.each(['csv', 'jsonl', 'xml'])(
  'a masked field of %s that may be absent lands under no new name',
  async (format) => {
    const shop = maskedUsers(format);
    expect((await shop.night({ id: 1, email: 'ann@example.com', town: 'Ulm' })).exitCode).toBe(0);
    expect((await shop.night({ id: 1, town: 'Ulm' })).exitCode).toBe(0);
    const renamed = { id: 1, contact: 'ann@example.com', town: 'Ulm' };
    expect((await shop.night(renamed)).problems).toMatchObject([
      { code: 'DAS602', message: expect.stringContaining('lacks the masked field email, and has the new contact;') },
    ]);
    for (const [aliases, options] of [[['contact']], [[], { exclude: ['contact'] }], [[], { land: 'contract' }]]) {
      shop.remove('landing');
      shop.define(aliases, options);
      expect((await shop.night({ id: 1, contact: renamed.contact })).exitCode).toBe(0);
      expect(holders(shop, 'ann@')).toEqual([]);
    }
  },
);

test.each([
  ['jsonl', true],
  ['jsonl', false],
  ['xml', true],
  ['xml', false],
])('nor does one that only later records of %s have renamed (sparse: %s)', async (format, sparse) => {
  const shop = maskedUsers(format, { sparse });
  const { problems } = await shop.night({ id: 1, email: 'ann@example.com' }, { id: 2, contact: 'bob@example.com' });
  expect(problems).toMatchObject([{ code: 'DAS602', message: expect.stringContaining('the new contact') }]);
  expect(holders(shop, 'bob@')).toEqual([]);
});

test('taking members out of any JSON leaves the rest as it was', () => {
  const place = (depth) => ({
    below: depth < 2 ? (name) => (name === '"x"' ? { isDropped: () => true } : place(depth + 1)) : undefined,
  });
  const without = (value, depth = 0) => {
    if (Array.isArray(value)) return value.map((item) => without(item, depth));
    if (value === null || typeof value !== 'object' || depth === 2) return value;
    const kept = Object.entries(value).filter(([name]) => name !== 'x');
    return Object.fromEntries(kept.map(([name, member]) => [name, without(member, depth + 1)]));
  };
  expect(withoutMembers('{"a": [{"x": 1, "n": 1.10}], "x": {}}', place(0))).toBe('{"a":[{"n":1.10}]}');
  const text = fc.string({ unit: fc.constantFrom(...'x"\\ ,:[]{}\n'), maxLength: 3 });
  const { nested } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, text, fc.constantFrom(null, true, -1.5), tie('nested')),
    nested: fc.oneof(
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.oneof(fc.constant('x'), text), tie('value'), { maxKeys: 3 }),
    ),
  }));
  fc.assert(
    fc.property(nested, fc.nat(1), (value, indent) => {
      expect(withoutMembers(JSON.stringify(value, null, indent), place(0))).toBe(JSON.stringify(without(value)));
    }),
    { seed: 1, numRuns: 500 },
  );
});
