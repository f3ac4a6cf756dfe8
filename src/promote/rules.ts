import { type ColumnType, isNumeric, typeName } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { identifier, literal, literals } from '../model/sql.ts';
import { matches } from './expression.ts';

/** One way in which a row can break its contract. */
export interface Rule {
  column: Column;
  kind: 'type' | 'required' | 'limit';
  /** True where the row breaks it. */
  broken: string;
  /** Follows the value: `"x" is not a date`. */
  reason: string;
}

const TEXT_FORMATS: Record<string, string> = {
  uuid: String.raw`(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`,
  email: String.raw`[^@\s]+@[^@\s]+`,
  uri: String.raw`(?i)[a-z][a-z\d+.-]*:\S*`,
  ipv4: String.raw`((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)`,
};

export function rulesOf(column: Column, landed: string, text: string, mayBeAbsent: boolean): Rule[] {
  const { type } = column;
  const value = identifier(column.name);
  const rules: Rule[] = [];
  if (type.kind !== 'text' || type.maxLength !== undefined) {
    const reason = `is not ${/^[aeio]/.test(typeName(type)) ? 'an' : 'a'} ${typeName(type)}`;
    rules.push({ column, kind: 'type', broken: `${value} IS NULL AND ${text} IS NOT NULL`, reason });
  }
  if (column.path.length > 0) {
    rules.push({
      column,
      kind: 'limit',
      broken: `trim(${landed}) <> '' AND NOT json_valid(${landed})`,
      reason: `is read from ${column.fields[0]}, which holds no JSON`,
    });
  }
  if (column.required && !mayBeAbsent)
    rules.push({ column, kind: 'required', broken: `${text} IS NULL`, reason: 'is empty, but required' });
  return [
    ...rules,
    ...limitsOf(column, value).map(([broken, reason]): Rule => ({ column, kind: 'limit', broken, reason })),
  ];
}

function limitsOf({ limits, type }: Column, value: string): [broken: string, reason: string][] {
  const checks: [string, string][] = [];
  const check = <Limit>(limit: Limit | undefined, broken: (limit: Limit) => string, reason: string) => {
    if (limit !== undefined && limit !== false) checks.push([broken(limit), reason.replace('%', () => String(limit))]);
  };
  const bound = (text: string) => boundLiteral(text, type);
  check(limits.minimum, (least) => `${value} < ${bound(least)}`, 'is below the minimum of %');
  check(limits.maximum, (most) => `${value} > ${bound(most)}`, 'is above the maximum of %');
  check(limits.exclusiveMinimum, (least) => `${value} <= ${bound(least)}`, 'is not above %');
  check(limits.exclusiveMaximum, (most) => `${value} >= ${bound(most)}`, 'is not below %');
  const exact =
    type.kind === 'float' || type.kind === 'double' ? `TRY_CAST(${value}::VARCHAR AS DECIMAL(38, 18))` : value;
  check(limits.multipleOf, (step) => `${exact} % ${plainNumber(step)} <> 0`, 'is not a multiple of %');

  const [, signed, bits] = /^([iu])(8|16|32|64)$/.exec(limits.format ?? '') ?? [];
  if (type.kind === 'integer' && bits) {
    const least = signed === 'i' ? -(2n ** BigInt(Number(bits) - 1)) : 0n;
    check(
      limits.format,
      () => `${value}::HUGEINT NOT BETWEEN ${least} AND ${least + 2n ** BigInt(bits) - 1n}`,
      'does not fit %',
    );
  }
  if (type.kind === 'list' || type.kind === 'json') {
    const items = type.kind === 'list' ? value : `json_extract(${value}, '$[*]')`;
    check(limits.minItems, (least) => `len(${items}) < ${least}`, 'has fewer than % items');
    check(limits.maxItems, (most) => `len(${items}) > ${most}`, 'has more than % items');
    check(limits.uniqueItems, () => `list_unique(${items}) < list_count(${items})`, 'repeats an item');
  }
  if (type.kind === 'json') {
    check(limits.minProperties, (least) => `len(json_keys(${value})) < ${least}`, 'has fewer than % properties');
    check(limits.maxProperties, (most) => `len(json_keys(${value})) > ${most}`, 'has more than % properties');
    check(limits.required, (keys) => `NOT list_has_all(json_keys(${value}), [${literals(keys)}])`, 'lacks one of %');
  }
  const text = `${value}::VARCHAR`;
  const length = type.kind === 'blob' ? `octet_length(${value})` : `length(${text})`;
  check(limits.minLength, (least) => `${length} < ${least}`, 'is shorter than % characters');
  check(limits.maxLength, (most) => `${length} > ${most}`, 'is longer than % characters');
  const asRe2 = (pattern: string) => pattern.replace(/\\u([\da-fA-F]{4})/g, String.raw`\x{$1}`);
  check(limits.pattern, (pattern) => `NOT regexp_matches(${text}, ${literal(asRe2(pattern))})`, 'does not match %');
  const format = type.kind === 'text' ? TEXT_FORMATS[limits.format ?? ''] : undefined;
  if (format) check(limits.format, () => `NOT ${matches(value, format)}`, 'is not in the format %');
  return checks;
}

/** DuckDB reads a literal with an exponent as a double, and any other as an exact decimal. */
function plainNumber(text: string): string {
  return /e-/i.test(text)
    ? Number(text).toLocaleString('en', { useGrouping: false, maximumSignificantDigits: 17 })
    : text;
}

/** The workspace has checked that a numeric bound is a number. */
function boundLiteral(text: string, type: ColumnType): string {
  if (type.kind === 'float' || type.kind === 'double') return `${literal(text)}::${type.kind}`;
  return isNumeric(type) ? `(${plainNumber(text)})` : `${literal(text)}::${typeName(type)}`;
}
