import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { diffAgainst, diffFiles } from '../src/index.ts';
import { project } from './support/project.js';

const ORDERS = `apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
schema:
  - name: orders
    physicalName: orders
    properties:
      - { name: id, physicalType: integer, primaryKey: true }
      - { name: note, physicalType: varchar }
      - { name: amount, physicalType: "decimal(12,2)" }
`;
const FILE = 'contracts/shop/orders.odcs.yaml';
const told = ({ changes }) => changes.map(({ impact, text }) => `${impact}: ${text}`);

async function diffOf(before, after, shop = project()) {
  shop.write('old.yaml', before);
  shop.write('new.yaml', after);
  return diffFiles(shop.path('old.yaml'), shop.path('new.yaml'));
}

const EDITS = [
  [`${ORDERS}      - { name: city }\n`, 'compatible: city is new'],
  [`${ORDERS}      - { name: city, required: true }\n`, 'breaking: city is new, and required'],
  [ORDERS.replace('12,2', '14,3'), 'compatible: amount was decimal(12,2), and is now decimal(14,3)'],
  [ORDERS.replace('12,2', '12,3'), 'breaking: amount was decimal(12,2), and is now decimal(12,3)'],
  [ORDERS.replace(/.*name: note.*\n/, ''), 'breaking: note is gone'],
  [ORDERS.replace('varchar', 'varchar, primaryKey: true'), 'breaking: the key was id, and is now id, note'],
  [ORDERS.replace('name: orders', 'name: sales'), 'breaking: the table was orders, and is now sales'],
  [ORDERS.replace('varchar', 'text'), 'cosmetic: orders.note.physicalType was varchar, and is now text'],
  [ORDERS.replace('varchar', 'varchar, description: Free'), 'cosmetic: orders.note.description is now Free'],
  [`# Reviewed\n${ORDERS}`, 'cosmetic: only comments or layout differ'],
  [`${ORDERS}customProperties: [{ property: das.deletes, value: ignore }]\n`, 'compatible: das.deletes is now ignore'],
  [`${ORDERS}customProperties: [{ property: owner, value: finance }]\n`, 'cosmetic: owner is now finance'],
];

test.each(EDITS.map(([after, change]) => [change, after]))('%s, and ingest agrees', async (change, after) => {
  const shop = project();
  const { contracts, problems } = await diffOf(ORDERS, after, shop);
  expect(contracts.map(told)).toEqual([[change]]);
  expect(problems.map(({ code }) => code)).toEqual(change.startsWith('breaking') ? ['DAS402'] : []);
  if (change.startsWith('cosmetic')) return;
  shop.write('data/orders.csv', 'id,note,amount,city\n1,a,1.50,Oslo\n');
  shop.write(FILE, ORDERS);
  await shop.ingest();
  shop.write(FILE, after);
  expect((await shop.ingest()).exitCode).toBe(problems.length ? 4 : 0);
});

test('only a higher major version lets a breaking change through', async () => {
  const refusals = async (version) => (await diffOf(ORDERS, EDITS[4][0].replace('1.0.0', version))).problems.length;
  expect([await refusals('1.9.0'), await refusals('0.9.0'), await refusals('2.0.0'), await refusals('v10.0')]).toEqual([
    1, 1, 0, 0,
  ]);
});

const limited = (options) => ORDERS.replace('varchar', `varchar, logicalTypeOptions: { ${options} }`);

test.each([
  ['maxLength: 40', 'maxLength: 9'],
  ['minLength: 9', 'minLength: 10'],
  ['', 'pattern: ^a'],
  ['', 'format: email'],
  ['format: i64', 'format: i32'],
  ['minimum: "2020-01-31"', 'minimum: "2020-02-01"'],
  ['maximum: 9007199254740993', 'maximum: 9007199254740992'],
  ['required: [a]', 'required: [a, b]'],
])('from { %s } to { %s } is breaking, and back is compatible', async (loose, tight) => {
  const impacts = async (from, to) =>
    (await diffOf(limited(from), limited(to))).contracts[0].changes.map(({ impact }) => impact);
  expect([await impacts(loose, tight), await impacts(tight, loose)]).toEqual([['breaking'], ['compatible']]);
});

test('a column that becomes required is breaking, as its history may hold NULLs', async () => {
  const { contracts, problems } = await diffOf(ORDERS, ORDERS.replace('varchar', 'varchar, required: true'));
  expect(contracts.map(told)).toEqual([['breaking: orders.note.required is now true']]);
  expect(problems).toMatchObject([{ code: 'DAS402' }]);
});

test('a bound keeps every digit', async () => {
  const bounded = (most) => ORDERS.replace('integer', `bigint, logicalTypeOptions: { maximum: ${most} }`);
  expect((await diffOf(bounded('9007199254740992'), bounded('9007199254740993'))).contracts.map(told)).toEqual([
    ['compatible: orders.id.maximum was 9007199254740992, and is now 9007199254740993'],
  ]);
});

test('files that das cannot ingest are compared table by table, nested properties too', async () => {
  const tables = (lines, rest) => `${ORDERS}  - { name: lines, properties: [${lines}] }\n${rest}`;
  const tags = (members) =>
    `{ name: tags, logicalType: array, items: { logicalType: object, properties: [${members}] } }`;
  const { contracts } = await diffOf(
    tables(
      `{ name: at, physicalType: GEOGRAPHY }, { name: n, logicalType: integer }, ${tags('{ name: a }, { name: b }')}`,
      '  - { name: old }\n',
    ),
    tables(
      `{ name: at, physicalType: GEOMETRY }, { name: n, physicalType: hugeint }, ${tags('{ name: a }')}`,
      '  - { name: fresh }\n',
    ),
  );
  expect(contracts.map(told)).toEqual([
    [
      'breaking: lines: at was geography, and is now geometry',
      'breaking: lines: tags[].b is gone',
      'breaking: the table old is gone',
      'compatible: lines: n was bigint, and is now hugeint',
      'compatible: the table fresh is new',
    ],
  ]);
});

test('a file that is no contract does not pass for an unchanged one', async () => {
  await expect(diffOf('name: orders\n', ORDERS)).rejects.toThrow('apiVersion is missing');
});

describe('against a git ref', () => {
  const named = (name) => ORDERS.replaceAll('orders', name);
  function committed(files) {
    const shop = project();
    for (const [name, text] of Object.entries(files)) shop.write(`contracts/shop/${name}.odcs.yaml`, text);
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
    for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Start']])
      execFileSync('git', args, { cwd: shop.root, stdio: 'ignore' });
    return shop;
  }

  test('contracts are added, removed, renamed and retired', async () => {
    const shop = committed({
      ...Object.fromEntries(['dropped', 'ending', 'före', 'same'].map((name) => [name, named(name)])),
      ended: named('ended').replace('active', 'retired'),
    });
    const path = (name) => `contracts/shop/${name}.odcs.yaml`;
    shop.remove(path('dropped'));
    shop.remove(path('ended'));
    shop.write(path('ending'), named('ending').replace('active', 'retired'));
    shop.write(path('fresh'), named('fresh'));
    shop.write(path('same'), `\uFEFF${named('same').replaceAll('\n', '\r\n')}`);
    renameSync(shop.path(path('före')), shop.path(path('later')));
    const { contracts, problems } = await diffAgainst(shop.workspace(), 'HEAD');
    expect(contracts.map(({ file, outcome, refused }) => [file, outcome, refused])).toEqual([
      [path('dropped'), 'removed', true],
      [path('ended'), 'removed', false],
      [path('ending'), 'retired', false],
      [path('fresh'), 'added', false],
      [path('later'), 'renamed', true],
    ]);
    expect(problems.map(({ place }) => place)).toEqual([path('dropped'), path('later')]);
  });

  test('a file that was broken is a warning, and one that is broken an error', async () => {
    const shop = committed({ orders: 'a: [', lines: named('lines') });
    shop.write(FILE, ORDERS);
    shop.write('contracts/shop/lines.odcs.yaml', 'a: [');
    expect(await diffAgainst(shop.workspace(), 'HEAD')).toMatchObject({
      contracts: [],
      problems: [{ code: 'DAS302', place: expect.stringContaining('lines') }],
      warnings: [{ code: 'DAS302', place: expect.stringContaining('orders') }],
    });
    await expect(diffAgainst(shop.workspace(), 'no-such-branch')).rejects.toMatchObject({
      problems: [{ code: 'DAS201', message: 'git knows no commit no-such-branch' }],
    });
  });

  test('the command prints text, JSON or Markdown, and exits 4', async () => {
    const shop = committed({ orders: ORDERS });
    shop.write(FILE, ORDERS.replace('name: note', 'name: "a|<b>"'));
    const [text, json, markdown] = await Promise.all(
      ['text', 'json', 'markdown'].map((format) =>
        shop.cli('contract', 'diff', '--against', 'HEAD', '--format', format),
      ),
    );
    expect([text.code, json.code, markdown.code]).toEqual([4, 4, 4]);
    expect(text.stdout).toContain('  breaking    note is gone\n');
    expect(text.stderr).toContain('set version: 2.0.0');
    expect(JSON.parse(json.stdout).contracts).toMatchObject([{ file: FILE, refused: true }]);
    expect(markdown.stdout).toContain('| compatible | a\\|\\<b\\> is new |\n');
  });
});
