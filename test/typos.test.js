import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { project } from './support/project.js';

const FILE = 'contracts/shop/orders.odcs.yaml';
const SOURCE = 'contracts/shop/_source.yml';
const ORDERS = `apiVersion: v3.1.0
kind: DataContract
version: 1.0.0
status: active
schema:
  - name: orders
    properties:
      - name: id
        logicalType: integer
        primaryKey: true
        unique: true
      - name: parent
        logicalType: integer
        relationships:
          - to: orders.id
            customProperties:
              - property: das.severity
                value: error
      - name: mail
        logicalTypeOptions:
          format: email
          maxLength: 40
        quality:
          - metric: nullValues
            mustBeLessThan: 1
            unit: percent
            severity: error
      - name: at
        logicalType: date
slaProperties:
  - property: latency
    value: 9999
    unit: d
    element: at
customProperties:
  - property: das.spec_ref
    value:
      path: orders.csv
      encoding: latin1
  - property: das.filter
    value: id > 0
`;

function shopWith(contract = ORDERS, options = {}) {
  const shop = project(options);
  shop.write(FILE, contract);
  shop.write('data/orders.csv', 'id,parent,mail,at\n1,1,a@example.com,2026-01-02\n');
  return shop;
}

async function findings(shop) {
  const told = (kind, some) => some.map(({ place, message, help }) => `${kind} ${place} ${message} | ${help}`);
  try {
    const { problems, warnings } = await das.validate(shop.workspace());
    return [...told('error', problems), ...told('warning', warnings)].join('\n');
  } catch (error) {
    return told('error', error.problems).join('\n');
  }
}

describe('in a contract', () => {
  test('with no typo there is nothing to say, also of notes that das does not read', async () => {
    const noted = ORDERS.replace('name: at\n', 'name: at\n        unit: days\n        steward: finance\n');
    expect(await findings(shopWith(`${noted}classification: internal\n`))).toBe('');
  });

  test.each([
    ['version: 1', 'vresion: 1', /^error .*:3 unknown key vresion \| did you mean version/],
    ['status:', 'sattus:', /^error .*did you mean status/],
    ['active', 'retierd', /^error .*:4 unknown status retierd \| did you mean retired/],
    ['active', 'disabled', /^warning .*:4 .* counts as active/],
    ['unique:', 'uinque:', /^error .*:11 .*did you mean unique/],
    ['unique: true', 'unique: ture', /^error .*:11 unique must be true or false/],
    ['relationships', 'relationship', /^error .*did you mean relationships/],
    ['orders.id', 'ordres.id', /^warning .*:15 .*no contract has the table ordres \| did you mean orders/],
    ['orders.id', 'orders.idd', /^warning .*orders has no column idd \| did you mean id/],
    ['das.severity', 'das.severty', /^error .*a check has no das.severty/],
    ['value: error', 'vlaue: error', /^error .*:18 .*did you mean value/],
    ['email', 'emial', /^warning .*:21 .*did you mean email/],
    [
      '  maxLength',
      'maxLength',
      /^error .*:22 maxLength means nothing on a property \| it belongs under logicalTypeOptions/,
    ],
    ['quality', 'qaulity', /^error .*did you mean quality/],
    ['metric', 'mteric', /^error .*did you mean metric/],
    ['mustBe', 'msutBe', /^error .*msutBeLessThan is no operator/],
    ['unit: percent', 'uint: percent', /^error .*did you mean unit/],
    ['    severity: error', 'severity: error', /^error .*:27 severity means nothing on a property/],
    ['  severity: error', '- severity: error', /^error .*:27 .*it has no metric/],
    ['slaProperties', 'salProperties', /^error .*did you mean slaProperties/],
    ['latency', 'latancy', /^warning .*did you mean latency/],
    ['element', 'elemnt', /^error .*did you mean element/],
    ['  encoding', 'encoding', /^error .*:39 encoding stands beside the value of das.spec_ref/],
    ['id > 0', 'idd > 0', /^error .*das.filter cannot be run: Referenced column "idd"[^#]*$/],
    ['id > 0', 'id >> ', /^error .*das.filter cannot be run: syntax error/],
    ['name: at', 'name: at\n        customProperties: [{ property: das.path, value: "a[*].b" }]', /^error .*one value/],
  ])('%j typed as %j is named', async (right, wrong, finding) => {
    expect(await findings(shopWith(ORDERS.replace(right, wrong)))).toMatch(finding);
  });
});

describe("in a file's name or place", () => {
  const moved = (from, to) => {
    const shop = shopWith();
    shop.write(to, shop.read(from));
    shop.remove(from);
    return shop;
  };

  test.each(['orders.yaml', 'orders.odsc.yml', 'orders.odcs.yaml.txt', 'orders.odcs'])(
    '%s fails the night',
    async (name) => {
      const { exitCode, problems } = await moved(FILE, `contracts/shop/${name}`).ingest();
      expect([exitCode, problems[0].help]).toEqual([3, 'rename it to orders.odcs.yaml']);
    },
  );

  test('a copy, a file that was put aside and a saved spec are left alone', async () => {
    const shop = shopWith();
    shop.write('contracts/shop/orders.old.yaml', ORDERS);
    shop.write('contracts/shop/lines.odcs.yaml.bak', ORDERS);
    shop.write('contracts/shop/spec.yaml', 'openapi: 3.1.0\n');
    expect(await findings(shop)).toBe('');
  });

  test.each([
    [FILE, 'contracts/orders.odcs.yaml', /^warning contracts\/orders.odcs.yaml .* not read where it lies/],
    [FILE, 'contracts/shop/sales/orders.odcs.yaml', /^warning .* not read where it lies/],
    [SOURCE, 'contracts/shop/_source.yaml', /^error .*rename _source.yaml/],
    ['das.yaml', 'das.yml', /^error .* has das.yml, and no das.yaml/],
  ])('%s saved as %s is named', async (from, to, finding) => {
    expect(await findings(moved(from, to))).toMatch(finding);
  });
});

test.each([
  ['das.yaml', ' \n', /^error das.yaml:1 the file is empty/],
  ['das.yaml', '{}', /^$/],
  ['das.yaml', 'contracts: { root: contrats }', /^error das.yaml there is no folder contrats/],
  ['das.yaml', 'target: { destination: DuckDB }', /^error .*cannot be "DuckDB" \| did you mean duckdb/],
  ['.env', 'DAS_TARGETDB=live.duckdb', /^error das.yaml:5 DAS_TARGET_DB is not set, but DAS_TARGETDB is/],
  ['.env', 'DAS_TARGET_DB_2=other.duckdb', /^$/],
  [SOURCE, 'type: sql\nendpoint: postgress://db/shop', /^error .*:2 .*did you mean postgres/],
  [SOURCE, 'type: filesystem\nendpoint: data\nencoding: windows1252x', /^error .*:3 unknown encoding/],
  [SOURCE, 'type: filesystem\nendpoint: data\nrows_per_second: 5', /^warning .*:3 rows_per_second has no effect/],
])('%s with %j', async (name, text, finding) => {
  const shop = project();
  shop.write(name, text);
  expect(await findings(shop)).toMatch(finding);
});

test('an unset variable is shown beside its misspelling', async () => {
  const shop = project({ url: 'postgres://db/shop' });
  shop.write('.env', 'SHOP__USERNAME=ann\nSHOP_PASSWORD=hunter2\n');
  expect(await findings(shop)).toMatch(/SHOP__PASSWORD is not set .* which has SHOP_PASSWORD$/);
});

describe('on the command line', () => {
  test.each([
    [{ url: 'postgress://db/shop' }, /did you mean postgres/],
    [{ url: 'postgres:/db/shop' }, /a URL starts like/],
    [{ url: 'https//erp/odata' }, /a URL starts like/],
    [{ url: 'localhost:4004/odata' }, /a URL starts like/],
    [{ url: 'https://db/shop', type: 'sql' }, /type sql cannot read https/],
    [{ url: './data', encoding: 'ansi1252' }, /unknown encoding/],
    [{ url: 'postgres://db/shop', encoding: 'latin1' }, /is for filesystem/],
  ])('source add %j writes nothing', (options, said) => {
    const shop = project();
    let problem = {};
    try {
      das.addSource(shop.workspace(), { name: 'erp', ...options });
    } catch (error) {
      [problem] = error.problems;
    }
    expect(`${problem.message} ${problem.help}`).toMatch(said);
    expect(existsSync(shop.path('contracts/erp'))).toBe(false);
  });

  test('a misspelt --exclude does not let its resource in', async () => {
    const shop = project();
    for (const name of ['orders', 'salaries']) shop.write(`data/${name}.csv`, 'id\n1\n');
    await expect(shop.bootstrap({ exclude: ['salarys'] })).rejects.toMatchObject({
      problems: [{ help: 'did you mean salaries?' }],
    });
    expect(await shop.bootstrap({ exclude: ['salaries', 'tmp_*'] })).toMatchObject([{ name: 'orders' }]);
  });
});
