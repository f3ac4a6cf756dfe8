import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { parse } from 'yaml';

/** The lines that a format lands for a file, with every field kept. */
export async function landedLines(format, path, pins = {}) {
  const fates = (fields) => fields.map(() => 'keep');
  const file = { path, name: basename(path), size: statSync(path).size, pins, columns: [], fates, contextOf() {} };
  const lines = [];
  await format.read(file, async (batch) => {
    const texts = Buffer.from(batch.lines).toString().split('\n').slice(0, -1);
    expect(texts).toHaveLength(batch.rows);
    for (const text of texts) lines.push(JSON.parse(text));
    expect(lines.at(-1)._pos).toBe(batch.lastPosition);
  });
  return lines;
}

/** All the text of a project's landed parts. */
export function landedText(shop) {
  return readdirSync(shop.path('landing'), { recursive: true })
    .filter((name) => name.endsWith('.gz'))
    .map((name) => gunzipSync(readFileSync(shop.path(`landing/${name}`))))
    .join('');
}

export const contractOf = (shop, table) => parse(shop.read(`contracts/shop/${table}.odcs.yaml`));

export const typesOf = (shop, table) =>
  Object.fromEntries(
    contractOf(shop, table).schema[0].properties.map(({ name, physicalType }) => [name, physicalType]),
  );

/** A table's current rows as text, in the order that they were read. */
export const rowsOf = (shop, table, columns = "COLUMNS('^[^_]')::VARCHAR") =>
  shop.sql(`SELECT ${columns} FROM das_shop.${table}__current ORDER BY _load_id, _seq`);

/** Ingests, and fails on any problem. */
export async function ingested(shop) {
  const report = await shop.ingest();
  expect(report.resources.flatMap(({ problems }) => problems)).toEqual([]);
  return report;
}
