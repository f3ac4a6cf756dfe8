import { type ColumnType, isFlat, parseType } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { didYouMean } from '../model/names.ts';
import { failure, problem, throwIfAny } from '../model/problem.ts';
import type { TableDefinition, Warehouse } from '../model/warehouse.ts';
import { describe } from '../targets/duckdb/describe.ts';
import type { Model } from './model.ts';

/** With DuckDB's names for the types. */
export type Given = TableDefinition['columns'][number];

export interface Shape {
  /** What the model's query gives. */
  given: Given[];
  /** What its result is held to. Absent where the query alone decides. */
  wanted?: Column[];
}

export const named = <Some extends { name: string }>(columns: readonly Some[], name: string) =>
  columns.find((column) => column.name.toLowerCase() === name.toLowerCase());

/** A type that no contract can have, such as an interval, is taken as text. */
export const asColumn = ({ name, type }: Given, place = '') =>
  plainColumn(name, parseType(type) ?? { kind: 'text' }, place);

function plainColumn(name: string, type: ColumnType, place: string): Column {
  return {
    ...{ name, type, place, fields: [name], path: [], required: false, limits: {} },
    ...{ reading: { formats: [], nullValues: [], allowLossy: false }, sparse: false, masked: false, classified: false },
    members: type.kind === 'struct' ? type.members.map((one) => plainColumn(one.name, one.type, place)) : undefined,
    item: type.kind === 'list' && !isFlat(type) ? plainColumn(name, type.element, place) : undefined,
  };
}

/** Binds a model's query, and holds its columns against the contract and the settings. No row is read. */
export async function shapeOf(warehouse: Warehouse, model: Model): Promise<Shape> {
  const { file, contract, settings } = model;
  const given = await describe(warehouse, model.query);
  const wanted = contract?.columns ?? (model.kind === 'js' ? declared(model, given) : undefined);
  const made = (model.kind === 'js' && wanted) || given;
  const names = made.map(({ name }) => name);
  const twin = made.find((column) => named<{ name: string }>(made, column.name) !== column);
  if (twin)
    throw failure('badModel', `two columns are named ${twin.name}`, { place: file, help: 'rename or leave out one' });

  const { value: key = [], place } = settings.unique_key ?? {};
  const lacking = [...(contract?.columns ?? []), ...key.map((name) => ({ name, place }))]
    .filter(({ name }) => !named<{ name: string }>(made, name))
    .map(({ name, place }) =>
      problem('badModel', `it has no column ${name}`, { place, help: didYouMean(name, names) }),
    );
  const help = 'add it there, or leave it out of the SELECT';
  const extra = names
    .filter((name) => contract && !named(contract.columns, name))
    .map((name) => problem('badModel', `the contract lacks the column ${name}`, { place: contract?.file, help }));
  throwIfAny([...lacking, ...extra]);
  return { given, wanted };
}

/** A column that is declared after `*` takes the place of the given one of its name. */
function declared({ settings, file }: Model, given: Given[]): Column[] {
  const { value: written = ['*'], place = file } = settings.columns ?? {};
  const own = written.flatMap((one) => (one === '*' ? [] : plainColumn(one.name, one.type, place)));
  if (!written.includes('*')) return own;
  const kept = given.map((column) => named(own, column.name) ?? asColumn(column, place));
  return [...kept, ...own.filter((column) => !kept.includes(column))];
}

export const isNestedType = (type: string) => /^(STRUCT|MAP|UNION)\(|\]$/.test(type);

/** SQL for a value's text with every digit, as a database source would land it. */
export function exactText({ name, type }: Given, value: string): string {
  if (type === 'BLOB') return `('\\x' || lower(hex(${value})))`;
  if (isNestedType(type) && /\bBLOB\b/.test(type))
    throw failure('badModel', `${name} has binary values inside it, which cannot be converted`, {
      help: 'apply hex() to them first',
    });
  // DOUBLE::VARCHAR misprints 2^81.
  return type === 'DOUBLE' || isNestedType(type) ? `to_json(${value})::VARCHAR` : `${value}::VARCHAR`;
}
