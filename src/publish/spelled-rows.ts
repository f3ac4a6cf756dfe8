import { randomUUID } from 'node:crypto';
import { createWriteStream, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Member, typeName } from '../model/column-type.ts';
import { stopIfAborted } from '../model/problem.ts';
import type { PublishContext } from '../model/publisher.ts';
import { identifier, literal } from '../model/sql.ts';
import { linesOf, readJson, writeJson } from '../targets/duckdb/json-lines.ts';
import { asText, fromText, mapLeaves, mapTypes, TEXT } from './values.ts';

// For the targets that are written from JavaScript. Every scalar crosses as text, so that none loses a digit.

export type Spelled = string | null | Spelled[] | { [member: string]: Spelled };

/** A relation's rows in batches, each as a value for each column. `spell` gives the text of a scalar. */
export async function* spelledRows(context: PublishContext, columns: Member[], relation: string, spell = asText) {
  const path = join(context.scratch, `${randomUUID()}.jsonl`);
  const values = columns.map(({ name, type }) => mapLeaves(identifier(name), type, spell));
  await writeJson(context.engine, path, `json_array(${values})`, relation);
  try {
    for await (const lines of linesOf(path, 2 ** 20)) {
      stopIfAborted(context.signal);
      yield lines.map((line): Spelled[] => JSON.parse(line));
    }
  } finally {
    rmSync(path);
  }
}

/** The other way round. */
export async function relationOf({ scratch }: PublishContext, columns: Member[], batches: AsyncIterable<Spelled[][]>) {
  const path = join(scratch, `${randomUUID()}.jsonl`);
  async function* lines() {
    for await (const rows of batches) yield rows.map((row) => `${JSON.stringify({ ...row })}\n`).join('');
  }
  await pipeline(lines(), createWriteStream(path));
  const texts = columns.map(({ type }, index) => [index, typeName(mapTypes(type, () => TEXT))]);
  const values = columns.map(
    ({ name, type }, index) => `${mapLeaves(`"#row"."${index}"`, type, fromText)} AS ${identifier(name)}`,
  );
  const structure = JSON.stringify(Object.fromEntries(texts));
  return `(SELECT ${values} FROM (SELECT from_json(json, ${literal(structure)}) AS "#row" FROM ${readJson(path, 'newline_delimited')}))`;
}

/** DuckDB would read a whole number that has an exponent by way of a double. */
export function withoutExponent(number: string): string {
  return number.replace(/^(-?\d)\.?(\d*)e\+(\d\d?)$/i, (_, first, rest, power) => first + rest.padEnd(power, '0'));
}
