import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance, LIST, listValue, VARCHAR } from '@duckdb/node-api';
import { textOf, typedValue } from '../../src/promote/convert.ts';
import { rulesOf } from '../../src/promote/rules.ts';
import { readContract } from '../../src/workspace/read-contract.ts';
import { contractText } from './project.js';

const connection = await (await DuckDBInstance.create()).connect();
await connection.run("SET TimeZone = 'UTC'");

export const rowsOf = async (...query) => (await connection.runAndReadAll(...query)).getRowsJson();

/** The column `v`, as das reads it from a contract. */
export function columnOf(definition) {
  const folder = mkdtempSync(join(tmpdir(), 'das-test-'));
  try {
    writeFileSync(join(folder, 't.odcs.yaml'), contractText('t', { v: definition }));
    return readContract(folder, join(folder, 't.odcs.yaml'), 'shop', 't').columns[0];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What promote makes of each landed text: `{ value, reasons }`, where `shown` is the SQL that prints the value `v`. */
export async function judge(definition, texts, encoding = 'text', shown = 'v::VARCHAR') {
  const column = columnOf(definition);
  const rules = rulesOf(column, 'landed', 'text', false);
  const rows = await rowsOf(
    `WITH texts AS (
      SELECT *, ${textOf('landed', column, encoding)} AS text FROM unnest($1) WITH ORDINALITY AS input(landed, position)
    ), typed AS (SELECT *, ${typedValue('text', column, encoding)} AS v FROM texts)
    SELECT ${[shown, ...rules.map(({ broken }) => broken)]} FROM typed ORDER BY position`,
    [listValue(texts)],
    [LIST(VARCHAR)],
  );
  return rows.map(([value, ...broken]) => ({
    value,
    reasons: rules.filter((_, index) => broken[index]).map(({ reason }) => reason),
  }));
}

export const VIOLATION = '(violation)';

/** `[text, value or VIOLATION]` for each text. */
export async function outcomes(definition, texts, encoding, shown) {
  const judged = await judge(definition, texts, encoding, shown);
  return judged.map(({ value, reasons }, index) => [texts[index], reasons.length ? VIOLATION : value]);
}
