import { parseType, typeName } from '../model/column-type.ts';
import type { Column, Contract } from '../model/contract.ts';
import { parseDatePattern } from '../model/date-pattern.ts';
import type { ErasedColumn } from '../model/erasure.ts';
import { identifier, literal, literals } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { textOf, typedValue } from './convert.ts';
import { rowHash } from './row-hash.ts';

/** Erased keys that have the same columns and the same pepper, so that one digest of a row serves for them all. */
export interface ErasedKeys {
  key: Column[];
  pepper: string;
  digests: string[];
}

export const peppered = (pepper: string, keyHash: string) => `sha256(${literal(pepper)} || ${keyHash}::VARCHAR)`;

/** True where a key's row hash is that of an erased key. */
export function isErased({ pepper, digests }: ErasedKeys, keyHash: string): string {
  return `${peppered(pepper, keyHash)} IN (${literals(digests)})`;
}

export function asErasedColumn({ name, fields, path, type, masked, reading }: Column): ErasedColumn {
  const formats = reading.formats.map(({ text }) => text);
  return {
    name,
    fields,
    path,
    type: type.kind === 'text' ? 'varchar' : typeName(type),
    masked,
    reading: { ...reading, formats },
  };
}

const sharesField = (stored: ErasedColumn, { fields }: Column) => fields.some((field) => stored.fields.includes(field));

/**
 * The contract's column for the same value, under whatever name it has now. One that has only the name may hold other
 * numbers, as after a migration, and an erased one would then be someone else's.
 */
function successorOf(stored: ErasedColumn, { columns }: Contract): Column | undefined {
  return columns.find((column) => sharesField(stored, column) && String(column.path) === String(stored.path));
}

/** The setting under which rows may land with their erased key unrecognised, if the contract has gained one. */
export function hidingSetting(stored: ErasedColumn, contract: Contract): string | undefined {
  const now = successorOf(stored, contract);
  if (now) return now.masked && !stored.masked ? 'das.mask' : undefined;
  const hasMoved = contract.columns.some((column) => column.name === stored.name && sharesField(stored, column));
  return hasMoved ? 'its new das.path' : undefined;
}

/**
 * A stored column that also reads what the contract has since learnt to: new names, formats and settings. Its own go
 * first, so that a slip in the contract makes no other row an erased one.
 */
export function withNewSpellings(stored: ErasedColumn, contract: Contract): ErasedColumn {
  const { fields, reading } = asErasedColumn(asColumn(stored, contract));
  const both = <List extends string[]>(first: List, then: List) => [...new Set([...first, ...then])] as List;
  return {
    ...stored,
    fields: both(stored.fields, fields),
    reading: { ...reading, ...stored.reading, formats: both(stored.reading.formats, reading.formats) },
  };
}

/** The name and the type stay, since the digests depend on them. New names and spellings in the source count too. */
export function asColumn(stored: ErasedColumn, contract: Contract): Column {
  const type = parseType(stored.type) ?? { kind: 'text' };
  const now = successorOf(stored, contract);
  const patterns = stored.reading.formats.flatMap(
    (text) => parseDatePattern(text, type.kind === 'time' ? 'time' : 'date') ?? [],
  );
  return {
    ...{ name: stored.name, type, masked: stored.masked, path: stored.path },
    fields: [...new Set([...(now?.fields ?? []), ...stored.fields])] as Column['fields'],
    reading: now?.type.kind === type.kind ? now.reading : { ...stored.reading, formats: patterns },
    ...{ required: false, limits: {}, sparse: false, classified: false, place: contract.file },
  };
}

/** For each key, given as a text for each column: its digest, or the first column that cannot hold its text. */
export async function digestsOf(
  warehouse: Warehouse,
  { key, pepper }: Omit<ErasedKeys, 'digests'>,
  keys: string[][],
): Promise<{ digest: string; misfit: string | null }[]> {
  const typed = key.map((column, index) => {
    const text = textOf(`"#texts"[${index + 1}]`, { ...column, path: [] }, 'sql');
    return `${text} AS "#text${index}", ${typedValue(`"#text${index}"`, { ...column, path: [] }, 'sql')} AS ${identifier(column.name)}`;
  });
  const misfits = key.map(({ name }) => `WHEN ${identifier(name)} IS NULL THEN ${literal(name)}`);
  return warehouse.rows(`
    SELECT ${peppered(pepper, rowHash(key))} AS digest, CASE ${misfits.join(' ')} END AS misfit
    FROM (SELECT "#nth", ${typed.join(', ')}
      FROM (VALUES ${keys.map((texts, nth) => `(${nth}, [${literals(texts)}])`).join(', ')}) AS given("#nth", "#texts"))
    ORDER BY "#nth"`);
}
