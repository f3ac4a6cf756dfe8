import type { ColumnType } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { identifier, literal } from '../model/sql.ts';
import { shortestDouble } from './convert-number.ts';
import { bind } from './expression.ts';
import { canonicalJson } from './json-text.ts';

// This is a stored format. adrs/0002-row-hash.md specifies it, and test/row-hash-vectors.json pins it.

/** A fixed tag, then pieces of text that are all NULL when the value is. */
type Encoded = [tag: string, ...pieces: string[]];

const sized = (text: string) => [`strlen(${text})::VARCHAR`, `CASE WHEN ${text} IS NOT NULL THEN ':' END`, text];

function shortest(decimal: string, precision: number, scale: number): string {
  if (scale === 0) return `${decimal}::VARCHAR`;
  // With no room for a whole digit, DuckDB prints 0.5 as .5.
  const text = precision === scale ? `replace(${decimal}::VARCHAR, '.', '0.')` : `${decimal}::VARCHAR`;
  return `CASE WHEN suffix(${text}, '0') THEN rtrim(rtrim(${text}, '0'), '.') ELSE ${text} END`;
}

function binaryFloat(double: string): string {
  return `CASE WHEN isnan(${double}) THEN 'NaN'
        WHEN ${double} = trunc(${double}) AND abs(${double}) <= 9007199254740992 THEN ${double}::BIGINT::VARCHAR
        ELSE 'f' || ${double}::BIT::BIGINT::VARCHAR END`;
}

function encode(value: string, type: ColumnType): Encoded {
  switch (type.kind) {
    case 'text':
      return ['', ...sized(value)];
    case 'uuid':
      return ['36:', `${value}::VARCHAR`];
    case 'boolean':
      return ['', `CASE WHEN ${value} THEN 'T' WHEN NOT ${value} THEN 'F' END`];
    case 'integer':
      return ['', `${value}::VARCHAR`];
    case 'decimal':
      return ['', shortest(value, type.precision, type.scale)];
    case 'float':
      // By way of its shortest digits, so that 0.1 stays 0.1 when the column is widened to a double.
      return ['', bind(shortestDouble(value), '"#double"', binaryFloat)];
    case 'double':
      return ['', binaryFloat(value)];
    case 'time':
      return ['c', `epoch_us(${value})::VARCHAR`];
    case 'date': {
      // The microseconds of a far date do not fit a BIGINT.
      const far = `((${value} - DATE '1970-01-01')::HUGEINT * 86400000000)::VARCHAR`;
      const isNear = `${value} BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'`;
      return [
        't',
        `CASE WHEN ${isNear} THEN ((${value} - DATE '1970-01-01') * 86400000000)::VARCHAR WHEN isfinite(${value}) THEN ${far} ELSE ${value}::VARCHAR END`,
      ];
    }
    case 'timestamp':
    case 'timestamptz':
      return ['t', `coalesce(epoch_us(${value})::VARCHAR, ${value}::VARCHAR)`];
    case 'timestamp_ns':
      return ['t', `coalesce(${shortest(`(epoch_ns(${value})::DECIMAL(20, 0) * 0.001)`, 38, 3)}, ${value}::VARCHAR)`];
    case 'blob':
      return ['x', `hex(${value})`];
    case 'json':
      return ['j', canonicalJson(value)];
    case 'struct': {
      const members = rowEncoding(type.members, (name) => `struct_extract(${value}, ${literal(name)})`);
      return ['{', `CASE WHEN ${value} IS NOT NULL THEN ${members} || '}' END`];
    }
    case 'list': {
      const [tag, ...pieces] = encode('"#element"', type.element);
      const element = `coalesce(${[literal(tag), ...pieces].map((piece) => `(${piece})`).join(' || ')}, '~') || ','`;
      return [
        '[',
        `CASE WHEN ${value} IS NOT NULL THEN concat(array_to_string(list_transform(${value}, lambda "#element": ${element}), ''), ']') END`,
      ];
    }
  }
}

/** The text that is hashed. `sqlFor` gives the SQL for a column's typed value. */
export function rowEncoding(
  columns: readonly Pick<Column, 'name' | 'type'>[],
  sqlFor = (name: string) => identifier(name),
): string {
  const entries = columns
    .toSorted((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)))
    .map(({ name, type }) => {
      const [tag, ...pieces] = encode(sqlFor(name), type);
      return [`CASE WHEN ${sqlFor(name)} IS NOT NULL THEN ${literal(identifier(name) + tag)} END`, ...pieces].join(
        ', ',
      );
    });
  return `concat(\n      ${entries.join(',\n      ')})`;
}

export function rowHash(...encoded: Parameters<typeof rowEncoding>): string {
  return `md5(${rowEncoding(...encoded)})::UUID`;
}
