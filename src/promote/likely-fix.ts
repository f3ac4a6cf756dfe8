import { NOT_CALCULATED } from '../model/cells.ts';
import { isDated, isExact, isNumeric, rangeOf, scaleOf, typeName } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import type { Rule } from './rules.ts';

/** A contract edit, worded so that "on <column>" can follow. */
export interface Fix {
  edit: string;
  /** Another type means another table. */
  retypes?: boolean;
}

const RETYPE: Fix = { edit: 'if such values are right, change physicalType', retypes: true };
const NO_VALUE = /^(null|n\/?a|#n\/a|nan|none|\\n|-+|0000-00-00.*)$/i;

/** The edit that would most likely let a value through. `value` is null where it is empty or may not be shown. */
export function likelyFix({ kind, option, column }: Rule, value: string | null): Fix {
  if (kind === 'required') return { edit: 'if it may be empty, drop `required`' };
  if (kind === 'path') return { edit: 'if the field is not meant to hold JSON, remove das.path' };
  if (kind === 'several' && column.members)
    return { edit: 'to keep them all, make an array of the object', retypes: true };
  if (kind === 'several')
    return { edit: `to keep them all, set physicalType: ${typeName(column.type)}[]`, retypes: true };
  if (kind === 'nested') return { edit: 'to keep them, set physicalType: json', retypes: true };
  if (kind === 'limit') return { edit: `if such values are right, loosen ${option} in logicalTypeOptions` };
  const { type } = column;
  if (value === NOT_CALCULATED) {
    const cause = 'the formula was saved with no result; opening and saving the workbook in Excel gives it one';
    return { edit: `${cause}. To read it as NULL, add "${value}" to das.null_values` };
  }
  if (/^#([A-Z\d/]+[!?]|N\/A)$/.test(value ?? ''))
    return { edit: `if this error stands for no value, add "${value}" to das.null_values` };
  if (value === null || type.kind === 'text') return RETYPE;
  if (NO_VALUE.test(value))
    return { edit: `if this stands for no value, add ${JSON.stringify(value)} to das.null_values` };
  if (column.members ?? column.item) return { edit: 'if the shape varies, set physicalType: json', retypes: true };
  if (value !== value.trim() && !column.reading.trim) return { edit: 'to drop the spaces, set das.trim: true' };
  if (isNumeric(type)) return numberFix(column, value) ?? RETYPE;
  return ((isDated(type) || type.kind === 'time') && timeFix(column, value)) || RETYPE;
}

function numberFix({ type, reading: { decimalMark } }: Column, value: string): Fix | undefined {
  if (!decimalMark) {
    if (/^(\([\d., ']+\)|[\d., ']*\d ?-|−[\d., ']+)$/.test(value))
      return { edit: 'these look like negative amounts. Set das.decimal_mark to "." or ","' };
    if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(value))
      return { edit: 'the comma could mark decimals or thousands. Set das.decimal_mark to "," or "."' };
    if (/^[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?$/.test(value))
      return { edit: 'these look like thousands marks. Set das.decimal_mark: "."' };
    if (/^[+-]?[\d. ']*,\d+$|^[+-]?[1-9]\d{0,2}(\.\d{3}){2,}$/.test(value))
      return { edit: 'these look like decimal commas. Set das.decimal_mark: ","' };
  }
  const otherMark = decimalMark === ',' ? /^-?[\d,]*\.\d+$/ : /^-?[\d.]*,\d+$/;
  if (decimalMark && otherMark.test(value))
    return { edit: `these seem to have the other decimal mark. If all values do, change das.decimal_mark` };
  const number = Number(decimalMark === ',' ? value.replace(/[.,]/, (mark) => (mark === ',' ? '.' : '?')) : value);
  if (!/^[\d.,eE+-]+$/.test(value) || !Number.isFinite(type.kind === 'float' ? Math.fround(number) : number))
    return undefined;
  if (isExact(type)) {
    const [least, most] = rangeOf(type);
    const units = Math.round(Math.abs(number) * 10 ** scaleOf(type));
    if (units > (number < 0 ? -least : most)) return undefined;
  }
  return {
    edit: 'the type cannot keep every digit. Widen physicalType, or round with das.allow_lossy: true',
    retypes: true,
  };
}

function timeFix({ type: { kind }, reading }: Column, value: string): Fix | undefined {
  const [iso, day, clock, fraction = '', zone] =
    /^(\d{4}-\d\d-\d\d)?[ T]?((?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)?(?:\.(\d+))? ?(Z|UTC|[+-][\d:]+)?$/.exec(value) ??
    [];
  if (!iso || (kind === 'time') === Boolean(day)) {
    const example = kind === 'time' ? 'h:mm a' : kind === 'date' ? 'dd.MM.yyyy' : 'dd.MM.yyyy HH:mm';
    const edit = `if this is how the source spells them, add the pattern, such as ${example}, to das.format`;
    return /\d/.test(value) ? { edit } : undefined;
  }
  if (day && !new Date(day).toJSON()?.startsWith(day)) return undefined;
  if (kind === 'timestamptz' && !zone && !reading.defaultTimezone)
    return { edit: 'the value has no zone. Name one with defaultTimezone in logicalTypeOptions' };
  if (kind !== 'timestamptz' && day && zone && /[1-9]/.test(zone))
    return { edit: 'the value has a zone. Set physicalType: timestamptz', retypes: true };
  if (kind === 'date' && clock)
    return { edit: 'the value has a time of day. Set physicalType: timestamp', retypes: true };
  const kept = kind === 'timestamp_ns' ? 9 : 6;
  if (/[1-9]/.test(fraction.slice(kept)) && !reading.allowLossy)
    return { edit: `the type keeps ${kept} fraction digits. To cut the rest, set das.allow_lossy: true` };
  if (kind === 'timestamptz' && !zone)
    return { edit: `the clocks of ${reading.defaultTimezone} skip this time. Check defaultTimezone` };
  return undefined;
}
