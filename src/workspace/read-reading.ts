import { type ColumnType, innermost, isDated, isNumeric, typeName } from '../model/column-type.ts';
import type { Reading } from '../model/contract.ts';
import { parseDatePattern } from '../model/date-pattern.ts';
import type { DasProperties } from './custom-properties.ts';
import type { Options } from './read-limits.ts';

/** A reading before its type is known. It holds for all that is nested in a property, unless that says otherwise. */
export type Settings = Omit<Reading, 'formats'> & { formats: string[] };

export function readSettings(das: DasProperties, options: Options, outer?: Settings): Settings {
  const listed = (name: string) => (das.get(name) === undefined ? undefined : das.list(name));
  return {
    formats: listed('das.format') ?? outer?.formats ?? [],
    decimalMark: das.get<'.' | ','>('das.decimal_mark') ?? outer?.decimalMark,
    nullValues: listed('das.null_values') ?? outer?.nullValues ?? [],
    trim: das.get<boolean>('das.trim') ?? outer?.trim,
    allowLossy: das.get<boolean>('das.allow_lossy') ?? outer?.allowLossy ?? false,
    defaultTimezone: options.defaultTimezone ?? outer?.defaultTimezone,
  };
}

export function readReading(das: DasProperties, type: ColumnType, options: Options, outer?: Settings): Reading {
  const settings = readSettings(das, options, outer);
  const scalar = innermost(type);
  const temporal = isDated(scalar) || scalar.kind === 'time';
  const pattern = (text: string) => parseDatePattern(text, scalar.kind === 'time' ? 'time' : 'date');
  const declared = das.list('das.format');
  if (declared.length && !temporal)
    das.report('das.format', `das.format is for dates and times, not ${typeName(type)}`);
  for (const text of declared.filter((format) => temporal && !pattern(format))) {
    das.report(
      'das.format',
      `${text} is not a whole date pattern`,
      'write it like dd.MM.yyyy HH:mm:ss or %d.%m.%Y %H:%M:%S',
    );
  }
  if (das.get('das.decimal_mark') && !isNumeric(scalar)) {
    das.report('das.decimal_mark', `das.decimal_mark is for numbers, not ${typeName(type)}`);
  }
  const formats = settings.formats.length === 0 && options.format ? [options.format] : settings.formats;
  return { ...settings, formats: temporal ? formats.flatMap((text) => pattern(text) ?? []) : [] };
}
