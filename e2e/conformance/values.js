import { expect, onTestFinished, vi } from 'vitest';
import { landedText } from '../../test/support/file-format.js';
import { project } from '../../test/support/project.js';
import { contractsOf } from '../support/compare.js';
import { NO_CORPUS, odcsErrors } from '../support/corpus.js';
import { chinookTables, copyChinook } from './chinook.js';

const ZONES = ['Asia/Kolkata', 'America/New_York'];
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** DuckDB's cast to text misprints some doubles, and escapes some bytes. */
function asText({ name, physicalType }) {
  if (physicalType === 'blob') return `hex("${name}")`;
  return physicalType === 'double' ? `to_json("${name}")::VARCHAR` : `"${name}"::VARCHAR`;
}

/** Bootstraps and ingests in one time zone, and finds nothing new in another. */
async function ingestAll({ url, env }) {
  onTestFinished(() => vi.unstubAllEnvs());
  const shop = project({ url, env });
  vi.stubEnv('TZ', ZONES[0]);
  expect((await shop.bootstrap()).flatMap(({ problems }) => problems)).toEqual([]);
  expect((await shop.ingest()).problems).toEqual([]);
  vi.stubEnv('TZ', ZONES[1]);
  const { problems, resources } = await shop.ingest();
  expect(problems).toEqual([]);
  expect(resources.filter(({ counts }) => counts.unchanged !== counts.landed)).toEqual([]);

  const contracts = contractsOf(shop.root);
  const table = (name, fields) => {
    const [schema] = contracts.find((contract) => contract.name === name).schema;
    const columns = fields.map((field) => schema.properties.find(({ physicalName }) => physicalName === field));
    // As JSON, since the driver drops a byte-order mark from the start of a text.
    const query = `SELECT json_array(${columns.map(asText)})::VARCHAR FROM das_shop."${schema.name}__current"`;
    const rows = async () => (await shop.sql(query)).map(([json]) => JSON.parse(json));
    return { columns, rows };
  };
  return { shop, contracts, table };
}

export function values({ engine, server, check }) {
  check('Chinook arrives value for value', [], async ({ skip }) => {
    skip(Boolean(NO_CORPUS), NO_CORPUS);
    const tables = chinookTables();
    const database = await (server.chinook?.() ?? copyChinook(await server.newDatabase(), tables));
    const { contracts, table } = await ingestAll(database);
    expect(odcsErrors(contracts)).toEqual([]);
    let total = 0;
    for (const { name, columns, rows } of tables) {
      const fields = Object.keys(columns);
      const wanted = (await database.rows?.(name, fields)) ?? rows.map((row) => fields.map((field) => row[field]));
      expect(sorted(await table(name, fields).rows()), name).toEqual(sorted(wanted));
      total += wanted.length;
    }
    expect({ tables: contracts.length, total }).toEqual({ tables: 11, total: 15_607 });
  });

  check('a secret inside a JSON column never lands', [], async ({ skip }) => {
    skip(!engine.jsonType, 'it has no JSON column that bootstrap looks into');
    const database = await server.newDatabase();
    const rows = [["'{}'"], [null], [`'{"smtp":[{"password":"hunter2","port":25}]}'`]];
    await database.createNative('accounts', { options: engine.jsonType }, rows);
    const { table, shop } = await ingestAll(database);
    const stored = await table('accounts', ['options']).rows();
    expect(stored.map(([json]) => JSON.parse(json))).toContainEqual({ smtp: [{ port: 25 }] });
    expect(landedText(shop)).toMatch(/port/);
    expect(landedText(shop)).not.toMatch(/hunter2/);
  });

  check('every type arrives at its extremes', ['extremes'], async () => {
    const database = await server.newDatabase();
    const cases = engine.extremes.map(([type, physicalType, ...pairs], index) => ({
      field: `c${index}`,
      type,
      physicalType,
      pairs,
    }));
    // The last row is all NULL.
    const ids = [...Array(1 + Math.max(...cases.map(({ pairs }) => pairs.length))).keys()];
    await database.createNative(
      'extremes',
      Object.fromEntries(cases.map(({ field, type }) => [field, type])),
      ids.map((id) => cases.map(({ pairs }) => pairs[id]?.[0])),
    );
    const { table } = await ingestAll(database);
    const { columns, rows } = table('extremes', [engine.fields?.id ?? 'id', ...cases.map(({ field }) => field)]);
    const stored = (await rows()).sort(([a], [b]) => a - b);
    expect(cases.map(({ type }, at) => [type, columns[at + 1].physicalType, stored.map((row) => row[at + 1])])).toEqual(
      cases.map(({ type, physicalType, pairs }) => [type, physicalType, ids.map((id) => pairs[id]?.[1] ?? null)]),
    );
  });
}
