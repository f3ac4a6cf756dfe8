import type { Property } from './metadata/property.ts';
import type { Version } from './metadata/schemas.ts';

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const NUMBER_SUFFIXES: Record<string, string> = {
  'Edm.Int64': 'L',
  'Edm.Decimal': 'M',
  'Edm.Double': 'd',
  'Edm.Single': 'f',
};
const STAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(?:Z|([+-]\d\d):?(\d\d)?)?)?$/;
const TICKS = /^\/Date\((-?\d{1,15})(?:[+-]0+)?\)\/$/;

const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** A value, as JSON or ISO 8601 spells it, for use in `$filter`. Undefined where it is no value of the property's type. */
export function literal({ type }: Pick<Property, 'type'>, text: string, version: Version): string | undefined {
  const fitting = (pattern: RegExp) => (pattern.test(text) ? text : undefined);
  const tagged = (tag: string, value?: string) => value && (version === 4 ? value : tag + quoted(value));
  switch (type) {
    case 'Edm.String':
      return /\p{Surrogate}/u.test(text) ? undefined : quoted(text);
    case 'Edm.Boolean':
      return fitting(/^(true|false)$/);
    case 'Edm.Guid':
      return tagged('guid', fitting(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i));
    case 'Edm.Byte':
    case 'Edm.SByte':
    case 'Edm.Int16':
    case 'Edm.Int32':
    case 'Edm.Int64':
    case 'Edm.Decimal':
    case 'Edm.Double':
    case 'Edm.Single':
      return fitting(NUMBER)?.concat(version === 4 ? '' : (NUMBER_SUFFIXES[type] ?? ''));
    case 'Edm.Date':
      return momentOf(text)?.day;
    case 'Edm.DateTime':
      return tagged('datetime', momentOf(text)?.local);
    case 'Edm.DateTimeOffset':
      return tagged('datetimeoffset', momentOf(text)?.zoned);
    case 'Edm.Time':
      return tagged('time', fitting(/^P[\dTHMS.]+$/));
    case 'Edm.TimeOfDay':
      return fitting(/^\d\d:\d\d(:\d\d(\.\d+)?)?$/);
    default:
      return type.startsWith('Edm.') || !/^\p{L}[\p{L}\p{N}_]*$/u.test(text) ? undefined : type + quoted(text);
  }
}

function momentOf(text: string) {
  const ticks = TICKS.exec(text)?.[1];
  const iso = ticks === undefined ? text : new Date(Number(ticks)).toISOString().replace('.000', '');
  const [, day, clock = '00:00', seconds = ':00', hours, minutes = '00'] = STAMP.exec(iso) ?? [];
  if (day === undefined) return undefined;
  const local = `${day}T${clock}${seconds}`;
  return { day, local, zoned: local + (hours ? `${hours}:${minutes}` : 'Z') };
}
