import type { ScalarType } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { type Encoding, holdsJson } from '../model/load.ts';
import { literal, literals } from '../model/sql.ts';
import { exactFloat, exactNumber, withoutMarks } from './convert-number.ts';
import { exactTime, inIsoForm } from './convert-time.ts';
import { bind, type Conversion, matches } from './expression.ts';
import { inUsualSpelling, unwrapped } from './json-spellings.ts';
import { isJson, jsonAt, unquoted, withQuotedNumbers } from './json-text.ts';

const [TAB, NO_BREAK_SPACE] = ['\t', '\u00a0'];

/** A landed field as the text to convert: trimmed, followed down its path, and NULL where it stands for none. */
export function textOf(landed: string, { reading, path, type }: Column, encoding: Encoding): string {
  let text = landed;
  if (path.length > 0) {
    const inner = jsonAt(landed, path);
    text = `CASE WHEN json_valid(${landed}) THEN ${['json', 'list'].includes(type.kind) ? inner : unquoted(inner)} END`;
  }
  if (encoding === 'bson' && type.kind !== 'json') text = bind(text, '"#wrapped"', unwrapped);
  const orNull = (value: string) => (encoding === 'text' ? `nullif(${value}, '')` : value);
  if (reading.trim ?? encoding === 'text') {
    // Looking costs a tenth of trimming.
    const isTidy = `${text} >= '!' AND NOT suffix(${text}, ' ') AND NOT suffix(${text}, ${literal(TAB)}) AND NOT contains(${text}, ${literal(NO_BREAK_SPACE)})`;
    text = `CASE WHEN ${isTidy} THEN ${text} ELSE ${orNull(`trim(${text}, ${literal(` ${TAB}${NO_BREAK_SPACE}`)})`)} END`;
  } else {
    text = orNull(text);
  }
  return reading.nullValues.length
    ? bind(text, '"#text"', (value) => `CASE WHEN ${value} NOT IN (${literals(reading.nullValues)}) THEN ${value} END`)
    : text;
}

/** The typed value of a text, or NULL where the type cannot hold it exactly. `TRY_CAST` alone rounds and guesses. */
export function typedValue(
  text: string,
  { type, reading, path }: Pick<Column, 'type' | 'reading' | 'path'>,
  encoding: Encoding,
): string {
  // Inside JSON, 1.234 may be a bare number, whose point is never a thousands mark.
  const inJson = (value: string) =>
    reading.decimalMark === ','
      ? `CASE WHEN NOT ${matches(value, String.raw`-?\d+\.\d+([eE].*)?`)} THEN ${value} END`
      : value;
  if (type.kind !== 'list')
    return scalar(path.length > 0 || holdsJson(encoding) ? inJson(text) : text, type, reading, encoding);
  const converted = bind(`from_json(${withQuotedNumbers(text)}, '["VARCHAR"]')`, '"#items"', (items) =>
    bind(
      `list_transform(${items}, lambda "#item": ${scalar(inJson('"#item"'), type.element, reading, encoding)})`,
      '"#values"',
      (values) => `CASE WHEN list_count(${values}) = list_count(${items}) THEN ${values} END`,
    ),
  );
  const isFlatArray = `json_type(${text}) = 'ARRAY' AND NOT list_has_any(json_type(${text}, '$[*]'), ['ARRAY', 'OBJECT'])`;
  return `CASE WHEN ${isJson(text)} THEN CASE WHEN ${isFlatArray} THEN ${converted} END END`;
}

function scalar(text: string, type: ScalarType, reading: Conversion, encoding: Encoding): string {
  const isUsual = reading.usualOnly && encoding !== 'odata' && type.kind !== 'blob';
  const respelled = holdsJson(encoding) && !isUsual ? inUsualSpelling(text, type, encoding) : undefined;
  const convert = (usual: string) => fromUsualSpelling(usual, type, reading, encoding);
  if (!respelled) return convert(text);
  return bind(`CASE WHEN ${respelled.when} THEN ${respelled.text} ELSE ${text} END`, '"#usual"', convert);
}

function fromUsualSpelling(text: string, type: ScalarType, reading: Conversion, encoding: Encoding): string {
  const { decimalMark, formats } = reading;
  const number = (convert: (plain: string) => string) =>
    decimalMark ? bind(withoutMarks(text, decimalMark), '"#plain"', convert) : convert(text);
  switch (type.kind) {
    case 'text':
      return type.maxLength === undefined ? text : `CASE WHEN length(${text}) <= ${type.maxLength} THEN ${text} END`;
    case 'integer':
    case 'decimal':
      return number((plain) => exactNumber(plain, type, reading));
    case 'float':
    case 'double': {
      const { kind } = type;
      return number((plain) => exactFloat(plain, kind, reading));
    }
    case 'boolean':
      return `CASE WHEN ${matches(text, '(?i)true|false|t|f|yes|no|y|n|1|0')} THEN TRY_CAST(${text} AS BOOLEAN) END`;
    case 'uuid':
      return `CASE WHEN ${matches(text, String.raw`(?i)\{?[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}\}?`)} THEN TRY_CAST(${text} AS UUID) END`;
    case 'json':
      return `CASE WHEN ${isJson(text)} THEN TRY_CAST(${text} AS JSON) END`;
    case 'blob':
      return `CASE WHEN ${matches(text, String.raw`\\x([\da-fA-F]{2})*`)} THEN unhex(substr(${text}, 3))
      WHEN ${matches(text, String.raw`([\dA-Za-z+/]{4})*([\dA-Za-z+/][AQgw]==|[\dA-Za-z+/]{2}[AEIMQUYcgkosw048]=)?`)} THEN from_base64(${text}) END`;
    default: {
      const { kind } = type;
      const convert = (iso: string) => exactTime(iso, kind, reading, encoding);
      return formats.length ? bind(inIsoForm(text, kind, reading), '"#spelled"', convert) : convert(text);
    }
  }
}
