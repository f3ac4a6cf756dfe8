import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import picomatch from 'picomatch';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { initWorkspace, lint, writeEditorSchemas } from '../src/index.ts';
import { project, runCli, scratchFolder } from './support/project.js';

const ORDERS = `apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
schema:
  - name: orders
    properties:
      - name: id
        logicalType: integer
        primaryKey: true
`;

const told = (problems) =>
  problems.map(({ code, place, message }) => `${code} ${place.replace(/.*yaml:?/, '')} ${message}`);

async function linted(text) {
  const path = join(scratchFolder(), 'orders.odcs.yaml');
  writeFileSync(path, text);
  const [{ problems, warnings, ...verdict }] = (await lint([path])).files;
  return { ...verdict, problems: told(problems), warnings: told(warnings) };
}

describe('a file outside a workspace', () => {
  test('every fault is told at once, with line and column', async () => {
    const text = `${ORDERS.replace('1.0.0', '1.0').replace('integer', 'int')}        requird: true\nservers: [{ server: a, type: s3 }]\n`;
    expect((await linted(text)).problems).toEqual([
      'DAS307 4:1 not valid ODCS: version must be text',
      'DAS307 10:9 not valid ODCS: logicalType cannot be "int"',
      'DAS307 12:9 not valid ODCS: unknown key requird',
      'DAS307 13:11 not valid ODCS: location is missing',
    ]);
  });

  test.each([
    ['a misspelt status', ORDERS.replace('active', 'retierd'), /^DAS308 5:1 the status "retierd"/],
    ['a column twice', `${ORDERS}      - name: id\n`, /^DAS308 12:9 id is listed twice/],
    [
      'a position with no key',
      ORDERS.replace('primaryKey: true', 'primaryKeyPosition: 1'),
      /^DAS308 11:9 primaryKeyPosition/,
    ],
    [
      'crossed bounds',
      `${ORDERS}        logicalTypeOptions: { minimum: 5, maximum: 1 }\n`,
      /^DAS308 12:31 minimum is above/,
    ],
    [
      'a misspelt severity',
      `${ORDERS}    quality: [{ metric: rowCount, mustBe: 1, severity: eror }]\n`,
      /unknown severity eror/,
    ],
    [
      'a type of a later release',
      ORDERS.replace('v3.1.0', 'v3.0.2').replace('integer', 'time'),
      /^DAS308 10:9 in v3.0.2, logicalType/,
    ],
    [
      'a misspelt key where v3.0 allows any',
      `${ORDERS.replace('v3.1.0', 'v3.0.2')}price: { priceAmout: 1 }\n`,
      /unknown key priceAmout/,
    ],
  ])('%s is valid, with a warning', async (_, text, warning) => {
    expect(await linted(text)).toMatchObject({ valid: true, problems: [], warnings: [expect.stringMatching(warning)] });
  });

  test.each([
    ['broken YAML', 'a: [1\nb: 2\n', /^DAS302 2:1/],
    ['a list', '- a\n', /^DAS307 1:1/],
    ['a file that holds itself', `${ORDERS}      - &loop { name: a, properties: [*loop] }\n`, /^DAS302 .*holds itself/],
  ])('%s is an error', async (_, text, problem) => {
    expect((await linted(text)).problems).toEqual([expect.stringMatching(problem)]);
  });
});

test("what das cannot ingest is an error only in a workspace's own contract", async () => {
  const shop = project();
  const twoTables = `${ORDERS}  - name: lines\n`;
  shop.write('contracts/shop/orders.odcs.yaml', twoTables);
  shop.write('drafts/orders.odcs.yaml', twoTables);
  const [own, other] = await Promise.all([
    shop.cli('contract', 'lint'),
    shop.cli('contract', 'lint', 'drafts', '--json'),
  ]);
  expect(own.code).toBe(3);
  expect(own.stderr).toContain(
    'error[DAS304] das cannot ingest it: a contract describes one table\n  at contracts/shop/orders.odcs.yaml:12:5',
  );
  expect(other.code).toBe(0);
  expect(JSON.parse(other.stdout).files).toMatchObject([{ valid: true, ingestible: false, problems: [] }]);
  expect((await lint([shop.path('contracts')])).files[0].problems).not.toEqual([]);
  expect((await runCli(shop.root, ['contract', 'lint', 'nothing.yaml'])).code).toBe(2);
});

test("what the source's connector refuses is an error", async () => {
  const shop = project();
  shop.contract('orders', { id: 'bigint' }, { spec_ref: { path: 'orders.csv', sheet: 'A' } });
  expect((await lint(shop.workspace())).files).toMatchObject([
    { valid: true, ingestible: false, problems: [{ code: 'DAS304' }] },
  ]);
});

describe("editors' schemas", () => {
  /** Validates a file as an editor would: by the settings and schemas in the workspace alone. */
  function asEditor(root) {
    const folder = join(root, 'contracts-schema');
    const ajv = new Ajv({ strict: false });
    for (const name of readdirSync(folder)) ajv.addSchema(JSON.parse(readFileSync(join(folder, name), 'utf8')), name);
    const mapping = JSON.parse(readFileSync(join(root, '.vscode/settings.json'), 'utf8'))['yaml.schemas'];
    return (file, edit = (text) => text) => {
      const [schema] = Object.entries(mapping).find(([, globs]) => picomatch(globs, { basename: true })(file));
      return ajv.validate(
        schema.replace('./contracts-schema/', ''),
        parse(edit(readFileSync(join(root, file), 'utf8'))),
      );
    };
  }

  test('a copy of a new workspace has them for every kind of file, das.* properties included', () => {
    const [made, clone] = [initWorkspace(scratchFolder(), { demo: true }), scratchFolder()];
    cpSync(made, clone, { recursive: true });
    expect(readFileSync(join(clone, '.vscode/settings.json'), 'utf8')).not.toContain(made);
    const accepts = asEditor(clone);
    const orders = 'contracts/shop/orders.odcs.yaml';
    for (const file of ['das.yaml', 'contracts/shop/_source.yml', orders]) {
      expect(accepts(file)).toBe(true);
      expect(accepts(file, (text) => `${text}stray: 1\n`)).toBe(false);
    }
    const setting = (property, value) => (text) => `${text}  - { property: ${property}, value: ${value} }\n`;
    expect(accepts(orders, setting('das.on_error', 'dead_letter'))).toBe(true);
    expect(accepts(orders, setting('owner', 'finance'))).toBe(true);
    expect(accepts(orders, setting('das.on_error', 'skip'))).toBe(false);
    expect(accepts(orders, setting('das.on_eror', 'fail'))).toBe(false);
  });

  test("stale ones are told of and renewed, and the user's settings stay", async () => {
    const shop = project();
    shop.write('contracts-schema/das.schema.json', '{}');
    shop.write('.vscode/settings.json', '{ "editor.tabSize": 4 }');
    expect((await lint(shop.workspace())).notices).toEqual([expect.stringContaining('das contract schemas')]);
    expect(writeEditorSchemas(shop.workspace()).written).toEqual([
      'contracts-schema/das.schema.json',
      '.vscode/settings.json',
    ]);
    expect(JSON.parse(shop.read('.vscode/settings.json'))['editor.tabSize']).toBe(4);
    expect((await lint(shop.workspace())).notices).toEqual([]);

    shop.write('.vscode/settings.json', '{ /* mine */ }');
    expect(writeEditorSchemas(shop.workspace())).toEqual({
      written: [],
      notices: [expect.stringContaining('yaml.schemas')],
    });
  });
});
