import { type DuckDBType, DuckDBTypeId as Id } from '@duckdb/node-api';
import { literal } from '../../model/sql.ts';

export const INTEGERS = [
  ...[Id.TINYINT, Id.SMALLINT, Id.INTEGER, Id.BIGINT, Id.HUGEINT, Id.BIGNUM],
  ...[Id.UTINYINT, Id.USMALLINT, Id.UINTEGER, Id.UBIGINT, Id.UHUGEINT],
];
const NESTED = [Id.LIST, Id.ARRAY, Id.STRUCT, Id.MAP, Id.UNION, Id.VARIANT];
export const DATED = [
  ...[Id.DATE, Id.TIMESTAMP, Id.TIMESTAMP_S, Id.TIMESTAMP_MS, Id.TIMESTAMP_NS],
  ...[Id.TIMESTAMP_TZ, Id.TIMESTAMP_TZ_NS],
];

const FROM_1677 = [Id.TIMESTAMP_NS, Id.TIMESTAMP_TZ_NS];

export const isNested = ({ typeId, alias }: DuckDBType) => NESTED.includes(typeId) || alias === 'JSON';

/** SQL for a value's text in the `sql` encoding, with every digit. A nested value becomes JSON. NULL stays NULL. */
export function exactText(value: string, type: DuckDBType, depth = 0): string {
  const text = `${value}::VARCHAR`;
  const orEndless = (finite: string) =>
    `CASE WHEN isfinite(${value}) THEN ${finite} ELSE to_json(${value})::VARCHAR END`;
  const ifPresent = (json: string) => `CASE WHEN ${value} IS NOT NULL THEN ${json} END`;
  const item = `"#item${depth}"`;
  const each = (list: string, json: string) => `array_to_string(list_transform(${list}, lambda ${item}: ${json}), ',')`;
  const member = (name: string, inner: string, innerType: DuckDBType) =>
    `${literal(`${JSON.stringify(name)}:`)}, ${exactJson(inner, innerType, depth + 1)}`;

  if (DATED.includes(type.typeId) && !FROM_1677.includes(type.typeId))
    return `CASE WHEN ${value} >= '0001-01-01' THEN ${text} ELSE regexp_replace(${text}, ' \\(BC\\)(.*)', '\\1 BC') END`;
  switch (type.typeId) {
    case Id.DOUBLE:
      // DOUBLE::VARCHAR misprints 2^81.
      return `to_json(${value})::VARCHAR`;
    case Id.FLOAT:
      return orEndless(text);
    case Id.DECIMAL:
      return type.scale < type.width ? text : `replace(${text}, '.', '0.')`;
    case Id.BLOB:
      return `('\\x' || lower(hex(${value})))`;
    case Id.VARIANT:
      return ifPresent(`${value}::JSON::VARCHAR`);
    case Id.LIST:
    case Id.ARRAY:
      return ifPresent(`concat('[', ${each(value, exactJson(item, type.valueType, depth + 1))}, ']')`);
    case Id.MAP: {
      const key = `to_json(${exactText(`${item}['key']`, type.keyType, depth + 1)})`;
      const entry = `concat(${key}, ':', ${exactJson(`${item}['value']`, type.valueType, depth + 1)})`;
      return ifPresent(`concat('{', ${each(`map_entries(${value})`, entry)}, '}')`);
    }
    case Id.STRUCT: {
      const members = type.entryTypes.map((entry, index) =>
        member(type.entryNames[index] || String(index + 1), `struct_extract_at(${value}, ${index + 1})`, entry),
      );
      return ifPresent(`concat('{', ${members.join(", ',', ") || "''"}, '}')`);
    }
    case Id.UNION: {
      const branches = type.memberTags.map((tag) => {
        const held = member(tag, `union_extract(${value}, ${literal(tag)})`, type.memberTypeForTag(tag));
        return `WHEN ${literal(tag)} THEN concat('{', ${held}, '}')`;
      });
      return `CASE union_tag(${value})::VARCHAR ${branches.join(' ')} END`;
    }
    default:
      return text;
  }
}

/** `to_json` would pass decimals through a double, widen floats, and write NaN, which is no JSON. */
function exactJson(value: string, type: DuckDBType, depth: number): string {
  const text = exactText(value, type, depth);
  const quoted = `to_json(${text})::VARCHAR`;
  if (type.typeId === Id.FLOAT || type.typeId === Id.DOUBLE)
    return `coalesce(CASE WHEN isfinite(${value}) THEN ${text} ELSE ${quoted} END, 'null')`;
  const isBare = isNested(type) || [...INTEGERS, Id.DECIMAL, Id.BOOLEAN].includes(type.typeId);
  return `coalesce(${isBare ? text : quoted}, 'null')`;
}
