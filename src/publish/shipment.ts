import { type ColumnType, type Member, parseType, typeName } from '../model/column-type.ts';
import { didYouMean } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import { FILE_FORMATS, type Publication, type TableSetting } from '../model/publication.ts';
import type { Outgoing, Publisher, Refusal } from '../model/publisher.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { describe, retyped } from '../targets/duckdb/describe.ts';
import { cannotHold } from './refusals.ts';

/** A table of the warehouse that an entry names. */
export interface Offer {
  setting: TableSetting;
  source: string;
  name: string;
  /** Gives a relation. `isStable`: reading it again is cheap and gives the same rows. */
  rows(warehouse: Warehouse): Promise<{ relation: string; isStable: boolean }>;
  /** The key that it has unless das.yaml gives another. `isUnique`: promote has seen to that. */
  key: string[];
  isUnique?: boolean;
  /** For a child table, the `source` of its parent. */
  parent?: string;
  classified: boolean;
  /** Why it is not published this time. */
  skipped?: string;
}

export interface Shipment {
  offer: Offer;
  table: Outgoing;
  relation: string;
  isStable: boolean;
  /** A select list over `relation AS given`, of the columns as the target takes them. */
  carried: string;
  /** SQL over the same, for why a row cannot go. */
  fault: string;
}

/** Works out what a table looks like in a target. It reads no row. */
export async function shipmentOf(warehouse: Warehouse, publisher: Publisher, publication: Publication, offer: Offer) {
  const { setting, source, name, classified } = offer;
  const { relation: rows, isStable } = await offer.rows(warehouse);
  const given = (await describe(warehouse, `FROM ${rows}`)).map(({ name, type }) => ({
    name,
    type: dasType(name, type),
    spelled: type,
  }));
  const key = (setting.key ?? offer.key).map((wanted) => columnNamed(given, wanted));
  if (setting.mode === 'upsert' && key.length === 0)
    throw failure('badSetting', 'upsert needs a key', { help: 'set key, or use mode: replace' });

  const columns = given.map(({ name, type, spelled }) => {
    // DuckDB takes longer to plan a wide table's needless casts than to read its rows.
    const isSpelled = spelled.toLowerCase() === typeName(type).toLowerCase();
    const value = isSpelled ? `given.${identifier(name)}` : `(given.${identifier(name)}::${typeName(type)})`;
    const carried = publisher.carry(value, type, publication);
    const isAsGiven = carried.value === value && typeName(carried.type) === typeName(type);
    const selected = isAsGiven ? value : `(${carried.value})::${typeName(carried.type)}`;
    const empty: Refusal[] = key.includes(name) ? [[`${value} IS NULL`, 'is NULL, and is part of the key']] : [];
    return { name, type: carried.type, selected, refusals: [...empty, ...carried.refusals] };
  });
  const faults = columns.flatMap(({ name, refusals }) =>
    refusals.map(([condition, reason]) => `WHEN ${condition} THEN ${literal(`${name} ${reason}`)}`),
  );
  const carried = columns.map(({ name, selected }) => `${selected} AS ${identifier(name)}`).join(', ');
  const fault = faults.length ? `CASE ${faults.join(' ')} END` : 'NULL::VARCHAR';
  // A resource's rows have no order of their own, and a file should have the same one each night.
  const isSorted = offer.isUnique && offer.key.length > 0 && FILE_FORMATS.some((type) => type === publication.type);
  const relation = isSorted ? `(FROM ${rows} ORDER BY ${offer.key.map(identifier)})` : rows;
  const table: Outgoing = {
    ...{ source, name, classified, key, schema: setting.schema, mode: setting.mode, parents: [] },
    columns: columns.map(({ name, type }) => ({ name, type })),
  };
  return { offer, table, relation, isStable, carried, fault } satisfies Shipment;
}

export function columnNamed(columns: Member[], wanted: string): string {
  const names = columns.map(({ name }) => name);
  const found = names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  if (found === undefined)
    throw failure('badSetting', `it has no column ${wanted}`, { help: didYouMean(wanted, names) });
  return found;
}

/** A model may give types that no contract has. Those with an exact twin take it. */
function dasType(column: string, spelled: string): ColumnType {
  const plain = spelled
    .replace(/ENUM\((?:'(?:[^']|'')*',? ?)*\)|^"NULL"$/g, 'VARCHAR')
    .replace(/ COLLATE [\w.]+/g, '')
    .replace(/\[\d+\]$/, '[]');
  const type = parseType(retyped(plain, 'timestamp_m?s', 'timestamp'));
  if (type) return type;
  throw cannotHold(`${column} is of type ${spelled}, which das does not publish`, 'cast it in a model, as to VARCHAR');
}
