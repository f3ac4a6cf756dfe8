import { type DuckDBConnection, type DuckDBType, DuckDBTypeId as Id } from '@duckdb/node-api';
import { type ColumnType, isScalar, parseType, type ScalarType } from '../../model/column-type.ts';
import { abridged, isNamedLikeSecret } from '../../model/names.ts';
import type { FieldFacts } from '../../model/source.ts';
import { identifier } from '../../model/sql.ts';
import { isNested } from './exact-text.ts';

export interface DuckColumn {
  name: string;
  /** What selects it. */
  sql: string;
  type: DuckDBType;
}

/** `from` is what follows FROM. */
export async function columnsOf(connection: DuckDBConnection, from: string): Promise<DuckColumn[]> {
  const result = await connection.runAndReadAll(`SELECT * FROM ${from} LIMIT 0`);
  return result.columnNames().map((name, index) => ({ name, sql: identifier(name), type: result.columnType(index) }));
}

interface Choice {
  type: ScalarType;
  remark?: string;
}

/** For each type with nanoseconds: the contract's type while no value uses them, and once one does. */
const WITH_NANOSECONDS = new Map<Id, [Choice, Choice]>([
  [
    Id.TIMESTAMP_TZ_NS,
    [
      { type: { kind: 'timestamptz' } },
      { type: { kind: 'timestamp_ns' }, remark: 'In UTC: a timestamptz would not hold its nanoseconds.' },
    ],
  ],
  [
    Id.TIME_NS,
    [{ type: { kind: 'time' } }, { type: { kind: 'text' }, remark: 'Kept as text: a time holds no nanoseconds.' }],
  ],
]);

function scalarOf(type: DuckDBType): Choice {
  if (isNested(type)) return { type: { kind: 'json' } };
  if (type.typeId === Id.TIMESTAMP_S || type.typeId === Id.TIMESTAMP_MS) return { type: { kind: 'timestamp' } };
  if (type.typeId === Id.SQLNULL) return { type: { kind: 'text' } };
  if (type.typeId === Id.ENUM) return { type: { kind: 'text' }, remark: `An enum: ${abridged([...type.values], 20)}` };
  const shared = parseType(type.toString());
  if (shared && isScalar(shared)) return { type: shared };
  return { type: { kind: 'text' }, remark: `${type} in the source, kept as its text.` };
}

/** Maps, unions and variants have no fixed shape. Nanoseconds are not looked for this deep, but allowed for. */
function nestedType(type: DuckDBType): ColumnType {
  if (type.typeId === Id.STRUCT && type.entryNames.length > 0) {
    const members = type.entryTypes.map((entry, index) => ({
      name: type.entryNames[index] || String(index + 1),
      type: nestedType(entry),
    }));
    return { kind: 'struct', members };
  }
  if (type.typeId !== Id.LIST && type.typeId !== Id.ARRAY)
    return (WITH_NANOSECONDS.get(type.typeId)?.[1] ?? scalarOf(type)).type;
  const element = nestedType(type.valueType);
  return element.kind === 'json' ? element : { kind: 'list', element };
}

/** The contract's type for each column. Only columns with nanoseconds are read to settle it. */
export async function fieldFacts(
  connection: DuckDBConnection,
  from: string,
  columns: readonly DuckColumn[],
): Promise<FieldFacts[]> {
  const facts: FieldFacts[] = [];
  for (const { name, sql, type } of columns) {
    const isList = (type.typeId === Id.LIST || type.typeId === Id.ARRAY) && !isNested(type.valueType);
    if (!isList && isNested(type)) {
      facts.push({ name, type: nestedType(type) });
      continue;
    }
    const scalar = isList ? type.valueType : type;
    const choices = WITH_NANOSECONDS.get(scalar.typeId);
    const usesThem = `SELECT 1 FROM ${from} WHERE regexp_matches(${sql}::VARCHAR, '\\.\\d{7}') LIMIT 1`;
    const { type: chosen, remark } =
      choices?.[(await connection.runAndReadAll(usesThem)).currentRowCount] ?? scalarOf(scalar);
    facts.push({ name, type: isList ? { kind: 'list', element: chosen } : chosen, remark });
  }
  return facts;
}

/** The paths of the text members, at any depth of a struct, that are named like a password or token. */
export function nestedSecrets(columns: readonly DuckColumn[]): string[] {
  const inside = (type: DuckDBType, path: string): string[] => {
    if (type.typeId === Id.LIST || type.typeId === Id.ARRAY) return inside(type.valueType, path);
    if (type.typeId !== Id.STRUCT) return [];
    return type.entryTypes.flatMap((entry, index) => {
      const name = type.entryNames[index] ?? '';
      const isSecret = entry.typeId === Id.VARCHAR && isNamedLikeSecret(name);
      return isSecret ? `${path}.${pathStep(name)}` : inside(entry, `${path}.${pathStep(name)}`);
    });
  };
  return columns.flatMap(({ name, type }) => inside(type, pathStep(name)));
}

const pathStep = (name: string) => (/[.[\]]/.test(name) ? `"${name}"` : name);
