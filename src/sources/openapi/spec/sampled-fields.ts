import { isSafeNumber } from 'lossless-json';
import { type ColumnType, isFlat, isNested, isNumeric } from '../../../model/column-type.ts';
import { parseExact } from '../../../model/json.ts';
import type { FieldFacts } from '../../../model/source.ts';
import { JsonProfile } from '../../profile/json-profile.ts';
import type { JsonPage } from '../../records/json-page.ts';
import { type Node, nodeOf } from './document.ts';
import { DECIMAL } from './fields.ts';

const SPELLINGS: Partial<Record<ColumnType['kind'], RegExp>> = {
  boolean: /^(true|false)$/,
  integer: /^-?\d{1,19}(\.0+)?$/,
  uuid: /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i,
  blob: /^[\w+/-]*=*$/,
  list: /^\[/,
  text: /^/,
  json: /^[[{]/,
};

const MOST_RECORDS = 10_000;
const parsed = new WeakMap<JsonPage, Node[]>();

function recordsOf(page: JsonPage): Node[] {
  const length = Math.min(page.count, MOST_RECORDS);
  const records =
    parsed.get(page) ?? Array.from({ length }, (_, index) => nodeOf(parseExact(page.record(index).toString())));
  parsed.set(page, records);
  return records;
}

/** A field's text in each record of a sample: null for a JSON null, and undefined where it is left out. */
export function valuesOf(pages: JsonPage[], name: string): (string | null | undefined)[] {
  return textsOf(pages.flatMap(recordsOf), name);
}

function textsOf(records: Node[], name: string): (string | null | undefined)[] {
  return records.map((record) => {
    const value = Object.hasOwn(record, name) ? record[name] : undefined;
    return value === null || typeof value === 'string' ? value : JSON.stringify(value);
  });
}

/** The spec's fields, corrected where real records contradict them, and then those that the spec lacks. */
export function sampledFields(
  declared: FieldFacts[],
  pages: JsonPage[],
  noun: string,
): { fields: FieldFacts[]; nestedSecrets: string[] } {
  const profile = new JsonProfile(noun);
  for (const page of pages) for (let index = 0; index < page.count; index++) profile.observe(page.record(index));
  const { fields, nestedSecrets } = profile.propose();
  return { fields: reconciled(declared, fields, pages.flatMap(recordsOf)), nestedSecrets };
}

function reconciled(declared: FieldFacts[], fields: FieldFacts[], records: Node[]): FieldFacts[] {
  const observed = new Map(fields.map((field) => [field.name, field]));
  const sparse = (field: FieldFacts) => ({
    ...field,
    required: false,
    properties: { ...field.properties, 'das.sparse': true },
  });

  const corrected = declared.map((field) => {
    const values = textsOf(records, field.name);
    const texts = values.filter((value) => typeof value === 'string');
    const seen = observed.get(field.name);
    observed.delete(field.name);
    const typed = seen && texts.length > 0 ? retyped(field, seen, texts) : field;
    return values.includes(undefined)
      ? sparse(typed)
      : { ...typed, required: field.required && !values.includes(null) };
  });
  const added = [...observed.values()].map((field) => (declared.length > 0 ? sparse(field) : field));
  return [...corrected, ...added];
}

function retyped(field: FieldFacts, seen: FieldFacts, texts: string[]): FieldFacts {
  if (!isFlat(field.type)) {
    const values = texts.map((text) => (/^[[{]/.test(text) ? JSON.parse(text) : text));
    const type = nestedType(field.type, seen.type, values);
    return isNested(seen.type)
      ? { ...field, type }
      : { ...field, type: seen.type, properties: { ...field.properties, ...seen.properties } };
  }
  const holdsAll = (type: ColumnType) => texts.every((text) => holds(type, text));
  if (holdsAll(field.type)) return field;
  const wider = isNumeric(field.type) ? [DECIMAL, { kind: 'double' } as const].find(holdsAll) : undefined;
  if (wider) return { ...field, type: wider };
  // What remains is mostly dates and times: the sample knows whether they have an offset, and how many digits.
  const properties = field.properties || seen.properties ? { ...field.properties, ...seen.properties } : undefined;
  return {
    ...field,
    type: seen.type,
    remark: seen.remark,
    properties,
    required: field.required && !texts.includes(''),
  };
}

/** JSON, where the sample has another shape than the spec, or none that could check its members. */
function nestedType(declared: ColumnType, seen: ColumnType, all: unknown[]): ColumnType {
  const values = all.filter((value) => value !== null);
  if (values.length === 0) return declared;
  if (declared.kind === 'struct' && seen.kind === 'struct')
    return { kind: 'struct', members: reconciled(declared.members, seen.members, values.map(nodeOf)) };
  if (declared.kind === 'list' && values.every(Array.isArray)) {
    const element = nestedType(declared.element, seen.kind === 'list' ? seen.element : seen, values.flat());
    return element.kind === 'json' ? element : { kind: 'list', element };
  }
  const isEmpty = (value: unknown) => JSON.stringify(value) === '{}';
  return declared.kind === 'struct' && values.every(isEmpty)
    ? declared
    : declared.kind === seen.kind
      ? seen
      : { kind: 'json' };
}

function holds(type: ColumnType, text: string): boolean {
  const [number, whole = '', fraction = '', exponent = 0] = /^-?(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (type.kind === 'double') return number !== undefined && isSafeNumber(text);
  if (type.kind !== 'decimal') return SPELLINGS[type.kind]?.test(text) ?? false;
  const places = fraction.replace(/0+$/, '').length - Number(exponent);
  return number !== undefined && places <= type.scale && whole.length + Number(exponent) <= type.precision - type.scale;
}
