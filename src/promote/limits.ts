import { type ColumnType, isNumeric, type Member } from '../model/column-type.ts';
import type { Column, Contract, Limits } from '../model/contract.ts';
import { formatRange, TEXT_FORMATS } from '../model/limit-values.ts';
import { columnsRead, withParts } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import { literal, literals } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { type Comparison, compared, isOffStep } from './bounds.ts';
import { matches } from './expression.ts';
import { canonicalJson } from './json-text.ts';

export interface Limit {
  /** Its key under `logicalTypeOptions`. */
  option: string;
  broken: string;
  reason: string;
}

/** The checks that a column's `logicalTypeOptions` ask for. `value` is the SQL for its typed value. */
export function limitsOf(column: Column, value: string): Limit[] {
  const { limits, type } = column;
  const checks: Limit[] = [];
  const check = <Option extends keyof Limits>(
    option: Option,
    broken: (limit: NonNullable<Limits[Option]>) => string,
    reason: string,
  ) => {
    const limit = limits[option];
    if (limit === undefined || limit === false) return;
    checks.push({ option, broken: broken(limit), reason: reason.replace('%', () => String(limit)) });
  };
  const is = (comparison: Comparison) => (bound: string) => compared(value, comparison, bound, column);
  check('minimum', is('<'), 'is below the minimum of %');
  check('maximum', is('>'), 'is above the maximum of %');
  check('exclusiveMinimum', is('<='), 'is not above %');
  check('exclusiveMaximum', is('>='), 'is not below %');
  check('multipleOf', (step) => isOffStep(value, step, type), 'is not a multiple of %');

  const range = formatRange(limits.format);
  if (isNumeric(type) && range) {
    const [least, most] = range;
    check('format', () => `(${is('<')(String(least))} OR ${is('>')(String(most))})`, 'does not fit %');
  }
  if (type.kind === 'list' || type.kind === 'json') {
    const items = type.kind === 'list' ? value : `json_extract(${canonicalJson(value)}, '$[*]')`;
    const distinct = `list_unique(${items}) + (list_count(${items}) < len(${items}))::INTEGER`;
    check('minItems', (least) => `len(${items}) < ${least}`, 'has fewer than % items');
    check('maxItems', (most) => `len(${items}) > ${most}`, 'has more than % items');
    check('uniqueItems', () => `${distinct} < len(${items})`, 'repeats an item');
  }
  if (type.kind === 'json' || type.kind === 'struct') {
    const has = ({ name }: Member) => `(struct_extract(${value}, ${literal(name)}) IS NOT NULL)::INTEGER`;
    const count =
      type.kind === 'struct'
        ? `CASE WHEN ${value} IS NOT NULL THEN ${type.members.map(has).join(' + ')} END`
        : `len(json_keys(${value}))`;
    check('minProperties', (least) => `${count} < ${least}`, 'has fewer than % properties');
    check('maxProperties', (most) => `${count} > ${most}`, 'has more than % properties');
  }
  if (type.kind === 'json') {
    check('required', (keys) => `NOT list_has_all(json_keys(${value}), [${literals(keys)}])`, 'lacks one of %');
  }
  const text = `${value}::VARCHAR`;
  const [length, unit] = type.kind === 'blob' ? [`octet_length(${value})`, 'bytes'] : [`length(${text})`, 'characters'];
  check('minLength', (least) => `${length} < ${least}`, `is shorter than % ${unit}`);
  check('maxLength', (most) => `${length} > ${most}`, `is longer than % ${unit}`);
  check('pattern', (pattern) => `NOT ${contains(text, pattern)}`, 'does not match %');
  const format = type.kind === 'text' ? TEXT_FORMATS.get(limits.format ?? '') : undefined;
  if (format) check('format', () => `NOT ${matches(value, format)}`, 'is not in the format %');
  return [...checks, ...itemLimits(column, value)];
}

function itemLimits(column: Column, list: string): Limit[] {
  if (column.type.kind !== 'list' || !column.limits.items) return [];
  const type: ColumnType = column.type.element;
  return limitsOf({ ...column, type, limits: column.limits.items }, '"#item"').map(({ option, broken, reason }) => ({
    option: `items' ${option}`,
    broken: `len(list_filter(${list}, lambda "#item": ${broken})) > 0`,
    reason: `has an item that ${reason}`,
  }));
}

/** ODCS patterns are ECMAScript's, which spell a code point in another way than RE2. */
export function contains(text: string, pattern: string): string {
  const asRe2 = pattern.replace(/\\(?:u([\da-fA-F]{4})|u\{([\da-fA-F]+)\}|.)/g, (escaped, short, long) =>
    (short ?? long) ? `\\x{${short ?? long}}` : escaped,
  );
  return `regexp_matches(${text}, ${literal(asRe2)})`;
}

/** Only the engine can say whether it reads a pattern. */
export async function checkPatterns(warehouse: Warehouse, contract: Contract): Promise<void> {
  for (const { name, place, limits } of columnsRead(contract).flatMap(withParts)) {
    for (const pattern of [limits.pattern, limits.items?.pattern]) {
      const objection = pattern && (await warehouse.objection(`SELECT ${contains("''", pattern)}`));
      if (!objection) continue;
      throw failure('badContract', `${contract.id}: the pattern of ${name} cannot be run: ${objection}`, {
        place,
        help: 'write it in the syntax of RE2',
      });
    }
  }
}
