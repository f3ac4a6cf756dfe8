import { type ColumnType, isExact, type Member, rangeOf, type ScalarType } from '../model/column-type.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Engine } from '../model/warehouse.ts';
import { canonicalJson } from '../promote/json-text.ts';
import { rowEncoding } from '../promote/row-hash.ts';
import { mapLeaves, mapTypes, member, TEXT } from './values.ts';

// A digest is no stored format: both sides of every comparison are computed by the same DuckDB.

export const DIGEST = '"#digest"';

/** How many rows there are, and the sum of their digests. */
export interface Totals {
  rows: number;
  sum: bigint;
}

/** DuckDB's own hash is quick, and keeps apart all values of 64 bits. For text and wider numbers it is too weak. */
function fitsWord(type: ColumnType): boolean {
  if (isExact(type)) return rangeOf(type)[1] < 2n ** 64n && (type.kind === 'integer' || type.precision <= 18);
  return !['text', 'uuid', 'blob', 'json', 'list', 'struct'].includes(type.kind);
}

/** One text for a JSON value however a target spells its numbers: 1e2 is 100.0, yet every digit counts. */
function comparableJson(json: string): string {
  const tokens = `regexp_extract_all(${canonicalJson(json)}, ${literal(String.raw`"(?:[^"\\]|\\.)*"|[^"]+`)})`;
  const number = `trim("#token", '"|')`;
  const digits = `trim(regexp_replace(${number}, '[eE].*|[.-]', '', 'g'), '0')`;
  const token = `if(regexp_matches("#token", '^"[-0-9]'), concat(${digits}, '=', to_json(TRY_CAST(${number} AS DOUBLE) + 0)), "#token")`;
  return `nullif(array_to_string(list_transform(${tokens}, lambda "#token": ${token}), ''), 'null')`;
}

/** A struct counts as its members, and whether it is NULL. */
function spread(value: string, type: ColumnType): { value: string; type: ColumnType }[] {
  if (type.kind !== 'struct') return [{ value, type }];
  const members = type.members.flatMap((one) => spread(member(value, one.name), one.type));
  return [{ value: `${value} IS NULL`, type: { kind: 'boolean' } }, ...members];
}

export function digestOf(columns: Member[]): string {
  const values = columns.flatMap(({ name, type }) => spread(identifier(name), type));
  const isJson = ({ kind }: ScalarType) => kind === 'json';
  const long = values.filter(({ type }) => !fitsWord(type));
  const pieces = long.map(({ value, type }) => {
    if (type.kind === 'text') return value;
    const comparable = mapLeaves(value, type, (one, leaf) => (isJson(leaf) ? comparableJson(one) : one));
    const plain = mapTypes(type, (leaf) => (isJson(leaf) ? TEXT : leaf));
    return `${rowEncoding([{ name: '', type: plain }], () => `(${comparable})`)}, ';'`;
  });
  // The lengths say where each text ends, and which is NULL.
  const words = values.flatMap(({ value, type }) =>
    fitsWord(type) ? value : type.kind === 'text' ? `strlen(${value})` : [],
  );
  return `hash(hash(${[long.length ? `md5_number(concat(${pieces.join(', ')}))` : '1', ...words].join(', ')}))`;
}

export async function totalsOf(engine: Engine, relation: string, digest = DIGEST): Promise<Totals> {
  const [found] = await engine.rows(`SELECT count(*) AS rows, coalesce(sum(${digest}), 0) AS sum FROM ${relation}`);
  return { rows: Number(found?.rows), sum: BigInt(String(found?.sum)) };
}

export const isSame = (one: Totals, other: Totals) => one.rows === other.rows && one.sum === other.sum;

export const checksumOf = ({ sum }: Totals) => BigInt.asUintN(64, sum).toString(16).padStart(16, '0');
