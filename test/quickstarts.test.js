import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { reply, serve } from './support/http-server.js';
import { ordersMetadata } from './support/odata-service.js';
import { runCli, scratchFolder } from './support/project.js';
import { qvdField, writeQvd } from './support/qvd.js';
import { xlsx } from './support/xlsx.js';

/** A folder after `das init`. `das` takes a command line, which must succeed, and gives what it prints. */
async function newcomer() {
  const root = scratchFolder();
  const das = async (line, ...more) => {
    const { code, stdout, stderr } = await runCli(root, [...line.split(' '), ...more]);
    expect(code, `das ${line}\n${stderr}`).toBe(0);
    return stdout;
  };
  const path = (name) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    return join(root, name);
  };
  await das('init');
  return { das, path, write: (name, content) => writeFileSync(path(name), content) };
}

const rowsOf = async (das, query) => JSON.parse(await das('sql --json', query)).map(Object.values);

const ROWS = [
  { Id: 1, Town: 'Lund' },
  { Id: 2, Town: 'Åre' },
];

/** An OData service and a REST API, which both have one short page. */
function services() {
  const properties = { Id: 'Int32', Town: 'String' };
  return serve(({ path, query }) => {
    if (path === '/odata/$metadata') return reply(200, ordersMetadata({ properties }), { 'content-type': 'text/xml' });
    if (path === '/v1/Customers') return { value: ROWS };
    return path === '/odata/Orders' ? { value: query.$filter || query.$skip ? [] : ROWS } : reply(404);
  });
}

test('each kind of source goes from `source add` to a table, with no edit', async () => {
  const { das, path, write } = await newcomer();
  write('data/ledger/towns.csv', 'Id,Town\n1,Lund\n2,Åre\n');
  write('data/q1-books/towns.xlsx', xlsx({ North: [['Id', 'Town'], ...ROWS.map(Object.values)] }));
  write('data/feed/towns.xml', '<all><shop Id="1"><Town>Lund</Town></shop><shop Id="2"><Town>Åre</Town></shop></all>');
  writeQvd(path('data/qlik/towns.qvd'), [qvdField('Id', [1, 2]), qvdField('Town', ['Lund', 'Åre'])]);
  const database = new Database(path('data/erp.db'));
  database.exec(
    "CREATE TABLE towns (Id INTEGER PRIMARY KEY, Town TEXT); INSERT INTO towns VALUES (1, 'Lund'), (2, 'Åre')",
  );
  database.close();
  const sources = [
    ['crm', `odata --url ${(await services()).url}/odata`, 'das_crm.orders'],
    ['erp', 'sql --url sqlite:///data/erp.db', 'das_erp.towns'],
    ['ledger', 'filesystem --url ./data/ledger/', 'das_ledger.towns'],
    ['q1-books', 'filesystem --url ./data/q1-books/', 'das_q1_books.towns'],
    ['feed', 'filesystem --url ./data/feed/', 'das_feed.towns', '--xpath', '//shop'],
    ['qlik', 'filesystem --url ./data/qlik/', 'das_qlik.towns'],
  ];
  for (const [name, address, , ...options] of sources) {
    await das(`source add ${name} --type ${address}`);
    await das(`contract bootstrap ${name}`, ...options);
  }
  await das('ingest', ...sources.map(([name]) => name));
  const towns = sources.map(([, , table]) => `(SELECT string_agg(id || town, ' ' ORDER BY id) FROM ${table}__current)`);
  expect(await rowsOf(das, `SELECT ${towns}`)).toEqual([sources.map(() => '1Lund 2Åre')]);
});

test('files with the keys of das-layer load, and its database URLs are valid', async () => {
  const { das, path, write } = await newcomer();
  const { url } = await services();
  const files = {
    'das.yaml': {
      target: { destination: 'duckdb', credentials: { database: "{{ env_var('DAS_TARGET_DB', './lake.duckdb') }}" } },
      landing: { bucket_url: "{{ env_var('DAS_LANDING_URL', './raw') }}", credentials: {} },
      contracts: { root: './contracts' },
      dataset: { prefix: null },
      defaults: {
        write_disposition: 'append',
        change_detection: 'row_hash',
        schema_contract: { tables: 'evolve', columns: 'freeze', data_type: 'freeze' },
      },
    },
    'contracts/api/_source.yml': {
      type: 'openapi',
      endpoint: `${url}/v1`,
      spec: { kind: 'openapi', swagger_url: `${url}/v1/swagger.json` },
      auth: { type: 'none' },
      ownership: { team: 'finance' },
    },
    'contracts/api/customers.odcs.yaml': {
      apiVersion: 'v3.0.0',
      kind: 'DataContract',
      version: '0.1.0',
      status: 'draft',
      info: { title: 'Customers', owner: 'finance' },
      schema: [
        {
          name: 'customers',
          properties: [
            { name: 'id', physicalName: 'Id', logicalType: 'integer', physicalType: 'bigint', primaryKey: true },
            { name: 'town', physicalName: 'Town', logicalType: 'string', required: true },
          ],
        },
      ],
      customProperties: [{ property: 'das.endpoint', value: { path: '/Customers', response_path: '$.value' } }],
    },
  };
  for (const [name, content] of Object.entries(files)) write(name, stringify(content));
  await das('source add books --type sql --url oracle+oracledb://127.0.0.1:1521/?service_name=BOOKS');
  expect(readFileSync(path('.env'), 'utf8')).toContain('BOOKS__USERNAME=\nBOOKS__PASSWORD=\n');
  expect(await das('validate')).toBe('2 sources, 1 contract: valid\n');
  await das('ingest api');
  expect(await rowsOf(das, 'SELECT town FROM api.customers__current ORDER BY id')).toEqual([['Lund'], ['Åre']]);
});
