import type { FieldFacts, ResourceFacts } from '../../../model/source.ts';
import { fieldFacts, nestedSecrets } from '../../duckdb/columns.ts';
import { keyCandidates } from '../../profile/key-profile.ts';
import { fileFacts } from '../file-facts.ts';
import type { ParquetColumn, ParquetTable } from './parquet-table.ts';

const KEY_KINDS = ['text', 'integer', 'decimal', 'uuid'];

export async function describeParquet(table: ParquetTable, resource: string): Promise<ResourceFacts> {
  const { connection, from, rows } = table;
  const columns = table.columns.filter(({ isTooWide }) => !isTooWide);
  const tooWide = table.columns.filter(({ isTooWide }) => isTooWide).map(({ name }) => name);
  const fields = await fieldFacts(connection, from, columns);
  for (const [index, column] of columns.entries()) if (column.isInt96) fields[index] = await int96Facts(table, column);

  const key: string[] = [];
  const eligible = fields.filter(({ type }) => KEY_KINDS.includes(type.kind)).map(({ name }) => name);
  for (const name of keyCandidates(
    resource,
    columns.map((column) => column.name),
  )) {
    const { sql } = columns.find((column) => column.name === name) ?? {};
    if (key.length > 0 || !eligible.includes(name)) continue;
    // Hashes take little room, and a chance collision only costs the proposal.
    const isKey = `count(*) > 0 AND count(*) = count(${sql}) AND count(*) = count(DISTINCT hash(${sql}))`;
    if (await holds(table, isKey)) key.push(name);
  }
  const excluded = tooWide.length > 0 && { properties: { 'das.exclude': tooWide } };
  return fileFacts(
    { fields, key, rows, nestedSecrets: nestedSecrets(columns), ...excluded },
    tooWide.map((name) => `${name}: a decimal of more than 38 digits cannot be read exactly, so it is excluded`),
  );
}

async function holds({ connection, from }: ParquetTable, aggregate: string): Promise<boolean> {
  return (await connection.runAndReadAll(`SELECT ${aggregate} FROM ${from}`)).value(0, 0) === true;
}

async function int96Facts(table: ParquetTable, { name, sql }: ParquetColumn): Promise<FieldFacts> {
  if (!(await holds(table, `bool_or(regexp_matches(${sql}, '\\.\\d{7}'))`)))
    return { name, type: { kind: 'timestamp' } };
  if (await holds(table, `count(${sql}) = count(TRY_CAST(${sql} AS TIMESTAMP_NS))`))
    return { name, type: { kind: 'timestamp_ns' } };
  return { name, type: { kind: 'text' }, remark: 'Kept as text: no type holds both its nanoseconds and its years.' };
}
