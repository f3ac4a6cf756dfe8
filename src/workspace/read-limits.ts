import { type ColumnType, isDated, isNumeric, typeName } from '../model/column-type.ts';
import type { Limits } from '../model/contract.ts';
import { messageOf } from '../model/problem.ts';
import type { Path, YamlFile } from './yaml-file.ts';

const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'] as const;
type Bound = (typeof BOUNDS)[number];

/** ODCS `logicalTypeOptions`. */
export type Options = Omit<Limits, Bound> &
  Partial<Record<Bound, string | number | boolean>> & { timezone?: boolean; defaultTimezone?: string };

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const CLOCK = String.raw`(([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?|24:00(:00)?)`;
const MOMENT = new RegExp(String.raw`^\d{4}-\d\d-\d\d([ T]${CLOCK}(Z|[+-](0\d|1[0-5])(:?[0-5]\d)?)?)?$`);
const TIME = new RegExp(`^${CLOCK}$`);

/** Whether a contract may compare a column of this type with the text. */
export function isComparable(text: string, type: ColumnType): boolean {
  if (isNumeric(type)) return NUMBER.test(text);
  if (type.kind === 'time') return TIME.test(text);
  const day = text.slice(0, 10);
  return isDated(type) && MOMENT.test(text) && new Date(day).toJSON()?.startsWith(day);
}

export function readLimits(file: YamlFile, path: Path, options: Options, type: ColumnType): Limits {
  const { timezone, defaultTimezone, ...rest } = options;
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, ...plain } = rest;
  const limits: Limits = plain;
  for (const bound of BOUNDS) {
    if (options[bound] === undefined || typeof options[bound] === 'boolean') continue;
    const text = file.spelling([...path, bound], options[bound]);
    if (isComparable(text, type) && (bound !== 'multipleOf' || isNumeric(type))) limits[bound] = text;
    else file.report([...path, bound], `${bound} ${text} does not suit a column of type ${typeName(type)}`);
  }
  // ODCS 3.0 marks a bound as exclusive with a flag.
  if (exclusiveMinimum === true) limits.exclusiveMinimum = limits.minimum;
  if (exclusiveMaximum === true) limits.exclusiveMaximum = limits.maximum;

  const attempt = (key: string, check: () => unknown) => {
    try {
      check();
    } catch (error) {
      file.report([...path, key], messageOf(error));
    }
  };
  attempt('pattern', () => new RegExp(limits.pattern ?? ''));
  if (/\(\?<?[=!]|(?<!\\)\\[1-9]/.test(limits.pattern ?? '')) {
    file.report([...path, 'pattern'], 'a pattern cannot look ahead, look behind or refer back', 'patterns run on RE2');
  }
  if (/^[+-]/.test(defaultTimezone ?? ''))
    file.report([...path, 'defaultTimezone'], 'defaultTimezone is an offset', 'name a zone, as in Europe/Berlin');
  else if (defaultTimezone)
    attempt('defaultTimezone', () => new Intl.DateTimeFormat('en', { timeZone: defaultTimezone }));
  return limits;
}
