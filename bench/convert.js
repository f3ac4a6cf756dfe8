// node convert.js FROM.csv TO.xml|TO.qvd. It is a process of its own, so that the bench stays small.
import { writeFile } from 'node:fs/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import { symbolTable, writeQvd } from '../test/support/qvd.js';
import { TYPES } from './data.js';

const [from, to] = process.argv.slice(2);
const connection = await (await DuckDBInstance.create()).connect();
await connection.run('CREATE TABLE orders AS FROM read_csv($from, header = true, all_varchar = true)', { from });

async function* xml() {
  const elements = Object.keys(TYPES).map((name) => `'    <${name}>' || ${name} || '</${name}>\n'`);
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<orders>\n';
  for await (const chunk of await connection.stream(
    `SELECT concat('  <order>\n', ${elements}, '  </order>\n') FROM orders`,
  ))
    yield chunk.getColumnValues(0).join('');
  yield '</orders>\n';
}

/** As Qlik stores what it has read from text: each number or date is a dual, with the text that it came as. */
async function qvdField(name, type) {
  const isDated = type === 'date' || type === 'timestamp';
  const number = isDated
    ? 'epoch_us(text::TIMESTAMP) / 86400e6 + 25569'
    : /varchar|boolean/.test(type)
      ? 'NULL'
      : 'text::DOUBLE';
  await connection.run(`CREATE OR REPLACE TABLE symbols AS
    SELECT ${name} AS text, (row_number() OVER (ORDER BY min(rowid)) - 1)::INTEGER AS place
    FROM orders WHERE ${name} IS NOT NULL GROUP BY ${name}`);
  const tables = [];
  let count = 0;
  for await (const chunk of await connection.stream(`SELECT ${number}, text FROM symbols ORDER BY place`)) {
    tables.push(symbolTable(chunk.getRows().map((dual) => (dual[0] === null ? dual[1] : dual))));
    count += chunk.rowCount;
  }
  const places = [];
  const rows = `SELECT coalesce(place, -1) FROM orders LEFT JOIN symbols ON text = ${name} ORDER BY orders.rowid`;
  for await (const chunk of await connection.stream(rows)) places.push(...chunk.getColumnValues(0));
  return {
    name,
    tags: isDated ? [`$${type}`] : [],
    count,
    table: Buffer.concat(tables),
    places: Int32Array.from(places),
  };
}

if (to.endsWith('.xml')) {
  await writeFile(to, xml());
} else {
  const fields = [];
  for (const [name, type] of Object.entries(TYPES)) fields.push(await qvdField(name, type));
  await writeQvd(to, fields);
}
