import { isSafeNumber } from 'lossless-json';
import { type ColumnType, isNumeric } from '../../../model/column-type.ts';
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
  return pages.flatMap(recordsOf).map((record) => {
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
  const observed = new Map(fields.map((field) => [field.name, field]));
  const sparse = (field: FieldFacts) => ({
    ...field,
    required: false,
    properties: { ...field.properties, 'das.sparse': true },
  });

  const corrected = declared.map((field) => {
    const values = valuesOf(pages, field.name);
    const texts = values.filter((value) => typeof value === 'string');
    const seen = observed.get(field.name);
    observed.delete(field.name);
    const typed = seen && texts.length > 0 ? retyped(field, seen, texts) : field;
    return values.includes(undefined)
      ? sparse(typed)
      : { ...typed, required: field.required && !values.includes(null) };
  });
  const added = [...observed.values()].map((field) => (declared.length > 0 ? sparse(field) : field));
  return { fields: [...corrected, ...added], nestedSecrets };
}

function retyped(field: FieldFacts, seen: FieldFacts, texts: string[]): FieldFacts {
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

function holds(type: ColumnType, text: string): boolean {
  const [number, whole = '', fraction = '', exponent = 0] = /^-?(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (type.kind === 'double') return number !== undefined && isSafeNumber(text);
  if (type.kind !== 'decimal') return SPELLINGS[type.kind]?.test(text) ?? false;
  const places = fraction.replace(/0+$/, '').length - Number(exponent);
  return number !== undefined && places <= type.scale && whole.length + Number(exponent) <= type.precision - type.scale;
}
