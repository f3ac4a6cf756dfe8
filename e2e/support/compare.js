import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import pg from 'pg';
import { parse } from 'yaml';

const { escapeIdentifier: quoted } = pg;

export function contractsOf(root) {
  const folder = join(root, 'contracts/shop');
  return readdirSync(folder)
    .filter((name) => name.endsWith('.odcs.yaml'))
    .map((name) => parse(readFileSync(join(folder, name), 'utf8')));
}

export const dasProperty = (contract, name) =>
  contract.customProperties.find(({ property }) => property === `das.${name}`)?.value;

/** DuckDB's value, as text that PostgreSQL can read. */
function asText(value, type) {
  if (type.endsWith('[]')) return `list_transform(${value}, lambda item: ${asText('item', type.slice(0, -2))})`;
  if (type === 'blob') return String.raw`'\x' || hex(${value})`;
  // DuckDB prints some doubles wrongly, unless it is asked for all their digits.
  if (type === 'double') return `printf('%.17g', ${value})`;
  return `${value}::VARCHAR`;
}

function arrayLiteral(value) {
  if (value?.bounds) return `${value.bounds}=${arrayLiteral(value.items)}`;
  if (Array.isArray(value)) return `{${value.map(arrayLiteral)}}`;
  return value === null ? 'NULL' : `"${value.replace(/["\\]/g, '\\$&')}"`;
}

/** PostgreSQL's own text of a value. Zeros that a decimal's scale adds are no difference. */
function printed(value, type) {
  const text = `CASE WHEN num_nulls(${value}) = 0 THEN format('%s', ${value}) END`;
  return type.startsWith('decimal') ? String.raw`regexp_replace(${text}, '(\.\d*[1-9])0+\M|\.0+\M', '\1', 'g')` : text;
}

async function compareTable(client, warehouse, contract) {
  const [{ name, properties }] = contract.schema;
  const specRef = dasProperty(contract, 'spec_ref');
  const table = `${quoted(specRef.schema)}.${quoted(specRef.table)}`;
  const { rows: declared } = await client.query(
    `SELECT attname, format_type(atttypid, -1) AS type, typoutput = 'array_out'::regproc AS "isArray"
     FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = $1::regclass`,
    [table],
  );
  const columns = properties.map((column) => ({
    ...column,
    ...declared.find(({ attname }) => attname === column.physicalName),
  }));
  // As JSON, since the driver drops a byte-order mark from the start of a text.
  const stored = await warehouse.runAndReadAll(
    `SELECT json_array(${columns.map((column) => asText(quoted(column.name), column.physicalType))}) FROM das_shop.${quoted(`${name}__current`)}`,
  );
  const rows = stored.getRowsJson().map(([json]) =>
    JSON.parse(json).map((value, index) => {
      if (value === null || !columns[index].isArray) return value;
      return arrayLiteral(Array.isArray(value) ? value : JSON.parse(value));
    }),
  );
  const row = (expression) =>
    `ARRAY[${columns.map((column, index) => printed(expression(column, index), column.physicalType))}]`;
  const { rows: differences } = await client.query(
    `WITH source AS (SELECT ${row(({ attname }) => quoted(attname))} AS row FROM ${table}),
       warehouse AS (SELECT ${row(({ type }, index) => `(value->>${index})::${type}`)} AS row FROM jsonb_array_elements($1))
     SELECT $2::text AS table, 'source' AS "onlyIn", left(row::text, 300) AS row FROM (TABLE source EXCEPT ALL TABLE warehouse) AS lost
     UNION ALL
     SELECT $2, 'warehouse', left(row::text, 300) FROM (TABLE warehouse EXCEPT ALL TABLE source) AS added`,
    [JSON.stringify(rows), name],
  );
  return { rows: rows.length, differences };
}

/**
 * Compares every `__current` with its source, using none of das's code: DuckDB's values go back to PostgreSQL, which
 * reads each as its column's own type and takes the difference of the rows both ways.
 */
export async function compareWithSource(root, server, database) {
  const instance = await DuckDBInstance.create(join(root, 'das.duckdb'), { access_mode: 'READ_ONLY' });
  const warehouse = await instance.connect();
  await warehouse.run("SET TimeZone = 'UTC'");
  const client = await server.connect(database);
  try {
    await client.query(
      "SET DateStyle = 'ISO, YMD'; SET extra_float_digits = 3; SET standard_conforming_strings = on; SET client_encoding = 'UTF8'",
    );
    const total = { tables: 0, rows: 0, differences: [] };
    for (const contract of contractsOf(root)) {
      const { rows, differences } = await compareTable(client, warehouse, contract);
      total.tables += 1;
      total.rows += rows;
      total.differences.push(...differences.slice(0, 10));
    }
    return total;
  } finally {
    await client.end();
    warehouse.closeSync();
    instance.closeSync();
  }
}
