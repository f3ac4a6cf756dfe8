import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Each column's type, which DuckDB and PostgreSQL both read, and its value for the row `i`. */
export const COLUMNS = {
  id: ['bigint', 'i'],
  customer_id: ['integer', 'noise(i, 1) % 50000'],
  reference: ['varchar', "'SO-' || upper(left(md5(i::VARCHAR), 10))"],
  product: [
    'varchar',
    "['Hex bolt, M8', 'Kugellager Größe 3', 'Hose 1/2\"', 'Gasket set'][1 + noise(i, 2) % 4] || ' ' || noise(i, 3) % 900",
  ],
  email: ['varchar', "'buyer' || noise(i, 4) % 1000000 || '@example.com'"],
  status: ['varchar', "['open', 'paid', 'shipped', NULL][1 + noise(i, 5) % 4]"],
  quantity: ['integer', 'noise(i, 6) % 100 + (i % 100 = 0)::INTEGER * $night'],
  amount: ['decimal(12,2)', '(noise(i, 7) % 10000000) * 0.01'],
  weight: ['double precision', '(noise(i, 8) % 100000) / 1000'],
  is_gift: ['boolean', 'noise(i, 9) % 2 = 0'],
  ordered_on: ['date', "DATE '2020-01-01' + (noise(i, 10) % 2000)::INTEGER"],
  updated_at: ['timestamp', "TIMESTAMP '2020-01-01' + to_microseconds(noise(i, 11) % 170000000000000)"],
};

export const TYPES = Object.fromEntries(Object.entries(COLUMNS).map(([name, [type]]) => [name, type]));

/** In a process of its own, so that the bench stays small. */
function runSql(...statements) {
  const script = `
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const connection = await (await DuckDBInstance.create()).connect();
    for (const sql of process.argv.slice(1)) await connection.run(sql);`;
  const options = { cwd: new URL('..', import.meta.url) };
  return promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script, ...statements], options);
}

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

/** Night 1 differs from night 0 in every hundredth row. */
export function writeCsv(path, rows, night, columns = COLUMNS) {
  const values = Object.entries(columns).map(
    ([name, [type, value, writtenAs = type]]) =>
      `(${value.replaceAll('$night', night).replaceAll('$rows', rows)})::${writtenAs} AS ${name}`,
  );
  return runSql(
    'CREATE MACRO noise(i, column_number) AS (hash(i * 16 + column_number) >> 1)::BIGINT',
    `COPY (SELECT ${values} FROM range(1, ${rows + 1}) AS t(i)) TO ${quoted(path)}`,
  );
}

/** Writes the rows of such a CSV file in another of DuckDB's formats. */
export function copyCsv(from, to, options) {
  const columns = Object.entries(TYPES).map(([name, type]) => `${name}: '${type}'`);
  return runSql(
    `COPY (FROM read_csv(${quoted(from)}, header = true, columns = {${columns}})) TO ${quoted(to)} (${options})`,
  );
}

/** `properties` are the `das.*` ones, without that prefix. */
export function contractOf({ name = 'orders', columns = COLUMNS, key = ['id'], properties = {} } = {}) {
  const described = Object.entries(columns).map(([column, [physicalType, , , nested]]) => ({
    name: column,
    ...(nested ?? { physicalType }),
    primaryKey: key.includes(column),
  }));
  const customProperties = Object.entries(properties).map(([own, value]) => ({ property: `das.${own}`, value }));
  return JSON.stringify({ apiVersion: 'v3.1.0', schema: [{ name, properties: described }], customProperties });
}

export const CONTRACT = contractOf();
