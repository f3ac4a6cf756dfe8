import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import Ajv from 'ajv/dist/2020.js';
import { parse, stringify } from 'yaml';
import * as das from '../../src/index.ts';
import { array, child, object } from './nested.js';
import { project } from './project.js';

export const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));

/** Would end a comment, a string or a name, or start a tag, in one output or another. */
export const HOSTILE = `*/ "'\`] \\ {{ 1 / 0 }} {% x {# <script>| [a](b) $(c) \${d} %% direction LR\nDROP TABLE x; --\u2028@internal`;
export const ODD_TABLE = `../a "b" {{c}} <d> ]\``;
const ODD_COLUMNS = [
  'order',
  'v',
  'xmin',
  'größe',
  'a b',
  'a_b',
  `${'long_'.repeat(14)}1`,
  `${'long_'.repeat(14)}2`,
  HOSTILE,
];

/** Each type with its least and its greatest value, as a source sends them. */
const EXTREMES = {
  boolean: [false, true],
  tinyint: [-128, 127],
  smallint: [-32768, 32767],
  integer: [-2147483648, 2147483647],
  bigint: ['-9223372036854775808', '9223372036854775807'],
  hugeint: ['-170141183460469231731687303715884105727', '170141183460469231731687303715884105727'],
  utinyint: [0, 255],
  usmallint: [0, 65535],
  uinteger: [0, 4294967295],
  ubigint: ['0', '18446744073709551615'],
  'decimal(12,2)': ['-0.5', '9999999999.99'],
  'decimal(38,38)': ['-0.1', `0.${'9'.repeat(38)}`],
  'decimal(5,0)': ['0', '99999'],
  float: [0.1, 16777215],
  double: [-1.5e300, 0.1],
  varchar: [' a ', 'b\n😀'],
  'varchar(2)': ['a', '😀😀'],
  date: ['2000-02-29', '9999-12-31'],
  time: ['00:00:00', '23:59:59.999999'],
  timestamp: ['1000-01-01 00:00:00', '9999-12-31 23:59:59.999999'],
  timestamp_ns: ['1970-01-01 00:00:00', '2024-02-29 10:00:00.123456789'],
  timestamptz: ['1969-12-31T23:00:00.5+02:00', '2024-01-01T00:00:00Z'],
  uuid: ['00000000-0000-0000-0000-000000000000', 'FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF'],
  blob: ['AA==', '/yJcYQ=='],
  json: [[1], { a: null }],
  'bigint[]': [[], ['9007199254740993', null]],
};
export const columnFor = (type) => `a_${type.replace(/\W+/g, '_')}`;

/** A source with every type, nested values, odd names and checks, after two nights. */
export async function richShop() {
  const shop = project();
  const define = (file, table, columns, { odcs, top, ...options } = {}) => {
    shop.contract(file, columns, { spec_ref: { path: `${file}.jsonl` }, ...options });
    const contract = parse(shop.read(`contracts/shop/${file}.odcs.yaml`));
    Object.assign(contract.schema[0], { name: table, ...odcs });
    shop.write(`contracts/shop/${file}.odcs.yaml`, stringify({ ...contract, ...top }));
  };
  const deliver = (file, rows) => shop.write(`data/${file}.jsonl`, rows.map((row) => JSON.stringify(row)).join('\n'));
  const types = Object.keys(EXTREMES);
  const extremes = (pick) => Object.fromEntries(types.map((type) => [columnFor(type), EXTREMES[type][pick] ?? null]));
  const everyType = Object.fromEntries(types.map((type) => [columnFor(type), type]));
  define('types', 'types', { id: 'integer', ...everyType }, { key: ['id'] });
  deliver(
    'types',
    [0, 1, 2].map((id) => ({ id, ...extremes(id) })),
  );

  const odd = Object.fromEntries(
    ODD_COLUMNS.map((name) => [name, { type: 'varchar', description: HOSTILE, required: true }]),
  );
  define('odd', ODD_TABLE, odd, { key: [HOSTILE], odcs: { description: HOSTILE } });
  const oddRow = (key) => ({ ...Object.fromEntries(ODD_COLUMNS.map((name) => [name, 'x'])), [HOSTILE]: key });
  deliver('odd', ['a', 'A', 'a ', `${'k'.repeat(2000)}1`, `${'k'.repeat(2000)}2`].map(oddRow));

  const invalid = { metric: 'invalidValues', mustBe: 0 };
  const orders = {
    id: 'integer',
    code: { type: 'varchar(5)', unique: true, logicalTypeOptions: { pattern: '^[A-Z]\\-\\d+$' } },
    type_id: { type: 'integer', relationships: [{ to: 'types.id' }] },
    state: {
      type: 'varchar',
      quality: [{ ...invalid, arguments: { validValues: ['open', HOSTILE] }, severity: 'error' }],
    },
    amount: { type: 'decimal(9,2)', required: true, logicalTypeOptions: { exclusiveMinimum: 0, maximum: 1250.755 } },
    placed: 'date',
    ship: object({ city: { type: 'varchar', required: true }, tags: array(array('date')) }),
    lines: child('order_lines', object({ sku: 'varchar', price: 'decimal(9,2)' })),
  };
  const quality = [
    { metric: 'rowCount', mustBeBetween: [0, 10] },
    {
      name: HOSTILE,
      type: 'sql',
      query: 'SELECT max(amount) FROM {object} JOIN types USING (id);',
      mustBeLessThan: 2000,
    },
    { name: 'by hand', type: 'custom', engine: 'soda' },
  ];
  const top = { slaProperties: [{ property: 'latency', value: 200, unit: 'y', element: 'orders.placed' }] };
  define('orders', 'orders', orders, { key: ['id'], odcs: { quality }, top });
  const order = (id, amount) => ({
    ...{ id, code: `A-${id}`, type_id: 1, state: id > 1 ? HOSTILE : 'open', amount, placed: '2024-01-02' },
    ship: { city: 'Lund', tags: [['2024-01-02', null]] },
    lines: [
      { sku: 'a', price: amount },
      { sku: null, price: null },
    ],
  });
  deliver('orders', [order(1, '0.01'), order(2, '5'), order(3, '5')]);
  define('log', 'log', { line: 'varchar' });
  deliver(
    'log',
    ['a', 'a', 'a', 'b'].map((line) => ({ line })),
  );
  await mustIngest(shop);
  deliver('orders', [order(1, '1250.75'), order(2, '5')]);
  deliver(
    'log',
    ['a', 'a', 'b', 'c'].map((line) => ({ line })),
  );
  await mustIngest(shop);
  return shop;
}

export async function mustIngest(shop) {
  const { problems } = await shop.ingest();
  if (problems.length > 0) throw new Error(JSON.stringify(problems));
}

/** Rows as `das sql --json` prints them. */
export async function rowsOf(shop, table) {
  const { columns, rows } = await das.query(shop.workspace(), `FROM das_shop."${table.replaceAll('"', '""')}"`);
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])));
}

/** Generates the three descriptions of rows, and gives for each table what zod and ajv make of a row. */
export async function judgesOf(shop) {
  symlinkSync(`${PACKAGE}node_modules`, shop.path('node_modules'), 'junction');
  shop.write('package.json', '{ "type": "module" }');
  for (const name of ['typescript', 'zod']) await das.generate(shop.workspace(), name, { out: 'code' });
  const zod = await import(pathToFileURL(shop.path('code/shop.zod.ts')));
  const names = [...shop.read('code/shop.zod.ts').matchAll(/^\/\*\* A row of (.*)\nexport const (\S+)/gm)];
  const ajv = new Ajv({ strict: true, allowUnionTypes: true, code: { optimize: false }, inlineRefs: false });
  const judges = (await das.generateFiles(shop.workspace(), 'json-schema')).map(({ text }) => {
    const schema = JSON.parse(text);
    const [, , type] = names.find(([, comment]) => comment.startsWith(`${schema.title}. `));
    const verdicts = (row) => [zod[type].safeParse(row).success, ajv.compile(schema)(row)];
    return [schema.title.slice('das_shop.'.length), { type, verdicts }];
  });
  return new Map(judges);
}

/** What the compiler objects to, under `strict`. */
export function compile(folder, files, ...options) {
  const strict = ['--ignoreConfig', '--strict', '--noUnusedLocals', '--module', 'nodenext', '--target', 'es2022'];
  const args = [`${PACKAGE}node_modules/typescript/bin/tsc`, ...strict, ...options, ...files];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { cwd: folder }, (error, stdout) => resolve(error ? stdout || String(error) : '')),
  );
}

/** A program that compiles only if real rows are of the generated types, and those are zod's. */
export function typedRows(rowsByType) {
  const uses = rowsByType.map(
    (
      [type, rows],
      index,
    ) => `export const rows${index}: (types.${type} & types.HistoryVersion)[] = ${JSON.stringify(rows)};
export const parsed${index}: types.${type} = schemas.${type}.parse(null);`,
  );
  return `import type * as types from './shop.js';\nimport * as schemas from './shop.zod.js';\n${uses.join('\n')}\n`;
}
