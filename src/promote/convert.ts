import { innermost, isNested, isScalar, type ScalarType } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { type Encoding, holdsJson } from '../model/load.ts';
import { literal, literals } from '../model/sql.ts';
import { exactFloat, exactNumber, withoutMarks } from './convert-number.ts';
import { exactTime, inIsoForm } from './convert-time.ts';
import { bind, type Conversion, matches } from './expression.ts';
import { respelling, unwrapped } from './json-spellings.ts';
import { isJson, jsonAt, unquoted, withQuotedNumbers } from './json-text.ts';

const [TAB, NO_BREAK_SPACE] = ['\t', '\u00a0'];

/** A landed field as the text to convert: trimmed, followed down its path, and NULL where it stands for none. */
export function textOf(landed: string, column: Column & { reading: Conversion }, encoding: Encoding): string {
  const { path, type } = column;
  const reading: Conversion = column.reading;
  const unwraps = encoding === 'bson' && reading.mayBeNested && !isNested(type);
  let text = unwraps ? unwrapped(landed) : landed;
  if (path.length > 0) {
    const inner = unwraps ? bind(jsonAt(landed, path), '"#wrapped"', unwrapped) : jsonAt(landed, path);
    text = `CASE WHEN json_valid(${landed}) THEN ${isNested(type) ? inner : unquoted(inner)} END`;
  }
  const orNull = (value: string) => (encoding === 'text' ? `nullif(${value}, '')` : value);
  if (reading.trim ?? encoding === 'text') {
    // Looking costs a tenth of trimming.
    const isTidy = `${text} >= '!' AND NOT suffix(${text}, ' ') AND NOT suffix(${text}, ${literal(TAB)}) AND NOT contains(${text}, ${literal(NO_BREAK_SPACE)})`;
    text = `CASE WHEN ${isTidy} THEN ${text} ELSE ${orNull(`trim(${text}, ${literal(` ${TAB}${NO_BREAK_SPACE}`)})`)} END`;
  } else {
    text = orNull(text);
  }
  if (reading.nullValues.length > 0)
    text = bind(
      text,
      '"#text"',
      (value) => `CASE WHEN ${value} NOT IN (${literals(reading.nullValues)}) THEN ${value} END`,
    );
  const respell = isScalar(type) && respelling(type, encoding, reading);
  if (!respell) return text;
  return text === landed ? respell(text) : bind(text, '"#spelled"', respell);
}

/** The typed value of a text, or NULL where the type cannot hold it exactly. `TRY_CAST` alone rounds and guesses. */
export function typedValue(
  text: string,
  { type, reading, path }: Pick<Column, 'type' | 'reading' | 'path'>,
  encoding: Encoding,
  isInJson = path.length > 0 || holdsJson(encoding),
): string {
  // Inside JSON, 1.234 may be a bare number, whose point is never a thousands mark.
  const inJson = (value: string) =>
    reading.decimalMark === ','
      ? `CASE WHEN NOT ${matches(value, String.raw`-?\d+\.\d+([eE].*)?`)} THEN ${value} END`
      : value;
  if (isScalar(type)) return scalar(isInJson ? inJson(text) : text, type, reading, encoding);
  const itemType = innermost(type) as ScalarType;
  const respell = respelling(itemType, encoding, reading);
  const convert = (item: string) => scalar(inJson(item), itemType, reading, encoding);
  const element = respell ? bind(respell('"#item"'), '"#usual"', convert) : convert('"#item"');
  const converted = bind(`from_json(${withQuotedNumbers(text)}, '["VARCHAR"]')`, '"#items"', (items) =>
    bind(
      `list_transform(${items}, lambda "#item": ${element})`,
      '"#values"',
      (values) => `CASE WHEN list_count(${values}) = list_count(${items}) THEN ${values} END`,
    ),
  );
  const isFlatArray = `json_type(${text}) = 'ARRAY' AND NOT list_has_any(json_type(${text}, '$[*]'), ['ARRAY', 'OBJECT'])`;
  return `CASE WHEN ${isJson(text)} THEN CASE WHEN ${isFlatArray} THEN ${converted} END END`;
}

function scalar(text: string, type: ScalarType, reading: Conversion, encoding: Encoding): string {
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
