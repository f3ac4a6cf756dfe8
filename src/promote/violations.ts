import { isDated, isNumeric } from '../model/column-type.ts';
import { grouped } from '../model/names.ts';
import { type DasError, failure } from '../model/problem.ts';
import type { Promotion } from './promotion.ts';
import { rejectedRows } from './rejects.ts';
import type { Rule } from './rules.ts';

const SHOWN_ROWS = 5;
const SHOWN_CHARACTERS = 60;

interface Sample {
  '#input': number;
  slice: string;
  position: string;
  key: string | null;
  rule: number | null;
  column_name: string | null;
  value: string | null;
  reason: string;
}

/** The error for a load whose rows break the contract: where, why, and the likely fix. */
export async function violations(promotion: Promotion, bad: number, total: number): Promise<DasError> {
  const { warehouse, contract, inputs, projection } = promotion;
  const samples = await warehouse.rows<Sample>(`
    SELECT "#input", slice, position, key, rule, column_name, left(value, ${SHOWN_CHARACTERS + 1}) AS value, reason
    FROM (${rejectedRows(promotion)}) ORDER BY "#seq" LIMIT ${SHOWN_ROWS}`);
  const details = samples.map(({ slice, position, key, rule, column_name: column, value, reason, ...sample }) => {
    const inFile = inputs[sample['#input']]?.receipt.positions === 'line';
    const place = inFile ? `${slice}:${position}` : (key ?? `row ${position}`);
    const shown = value !== null && value.length > SHOWN_CHARACTERS ? `${value.slice(0, SHOWN_CHARACTERS)}…` : value;
    if (column === null)
      return [place, inFile && key, reason, shown !== null && JSON.stringify(shown)].filter(Boolean).join('  ');
    const hidden = projection.rules[rule ?? -1]?.kind === 'required' ? '' : '(hidden) ';
    return `${place}  ${column}  ${shown === null ? hidden : `${JSON.stringify(shown)} `}${reason}`;
  });
  if (bad > samples.length) details.push(`and ${grouped(bad - samples.length)} more`);

  const [first] = samples;
  const rule = projection.rules[first?.rule ?? -1];
  const limit = contract.onError === 'dead_letter' ? `, more than das.max_errors (${contract.maxErrors})` : '';
  const message = `${contract.id}: ${grouped(bad)} of ${grouped(total)} rows ${bad === 1 ? 'breaks' : 'break'} the contract${limit}; nothing was promoted`;
  const help = rule
    ? `${likelyFix(rule, first?.value ?? '')} on ${rule.column.name} in ${rule.column.place}, then run \`das ${nextCommand(rule, first?.value ?? '')} ${contract.id}\``
    : first?.key
      ? `correct the source; or, in ${contract.file}, widen the key or set das.cursor to the column that orders such rows`
      : `correct the file; or set das.on_error: dead_letter in ${contract.file} to load the other rows`;
  return failure('violations', message, { details, help });
}

const RETYPE = 'correct the source; or change physicalType';

/** Another type means another table. */
function nextCommand(rule: Rule, value: string): string {
  return likelyFix(rule, value).includes('physicalType') ? 'rebuild' : 'promote';
}

function likelyFix({ kind, column: { type, reading } }: Rule, value: string): string {
  if (kind === 'required') return 'correct the source; or, unless it is part of the key, drop `required`';
  if (kind === 'limit') return 'correct the source; or loosen logicalTypeOptions';
  if (type.kind !== 'text' && /^(null|n\/?a|#n\/a|nan|none|\\n|-+|0000-00-00.*)$/i.test(value)) {
    return `if this stands for no value, set das.null_values: [${JSON.stringify(value)}]`;
  }
  if (isNumeric(type) && !reading.decimalMark) {
    if (/^[+-]?\d{1,3}(,\d{3})+\.\d+$|^[+-]?\d{1,3}(,\d{3}){2,}$/.test(value))
      return 'these look like thousands marks. Set das.decimal_mark: "."';
    if (/^[+-]?\d{1,3},\d{3}$/.test(value))
      return 'the comma could mark decimals or thousands. Set das.decimal_mark to "," or "."';
    if (/^[+-]?[\d. ]*,\d+$/.test(value)) return 'these look like decimal commas. Set das.decimal_mark: ","';
  }
  if (isNumeric(type) && /^[+-]?\d*\.\d+$/.test(value) && reading.decimalMark !== ',') {
    return 'to round such values set das.allow_lossy: true; to keep every digit widen physicalType';
  }
  if (!isDated(type) || !/\d/.test(value)) return RETYPE;
  if (!/^\d{4}-\d\d-\d\d/.test(value))
    return 'if this is how the source spells dates, add its pattern, such as dd.MM.yyyy, to das.format';
  if (/\.\d{7}/.test(value)) return 'the type keeps six fraction digits. To cut the rest, set das.allow_lossy: true';
  const zoned = /:\d\d(\.\d+)? ?(Z|[+-][\d:]+)$/.test(value);
  if (type.kind === 'timestamptz' && !zoned)
    return 'the value has no zone. Name one with defaultTimezone in logicalTypeOptions';
  return type.kind !== 'timestamptz' && zoned ? 'the value has a zone. Set physicalType: timestamptz' : RETYPE;
}
