import { MAX_PRECISION, MOST_MEMBERS, type ScalarType } from '../../model/column-type.ts';
import { abridged } from '../../model/names.ts';
import type { FieldFacts } from '../../model/source.ts';
import { membersOf, type Property, propertiesOf } from './metadata/property.ts';
import type { Schemas, Version } from './metadata/schemas.ts';
import { wordingOf } from './metadata/wording.ts';
import { vendorOf } from './vendors.ts';

const FIXED: Record<string, ScalarType> = {
  'Edm.Boolean': { kind: 'boolean' },
  'Edm.SByte': { kind: 'integer', name: 'tinyint' },
  'Edm.Byte': { kind: 'integer', name: 'smallint' },
  'Edm.Int16': { kind: 'integer', name: 'smallint' },
  'Edm.Int32': { kind: 'integer', name: 'integer' },
  'Edm.Int64': { kind: 'integer', name: 'bigint' },
  'Edm.Single': { kind: 'float' },
  'Edm.Double': { kind: 'double' },
  'Edm.Guid': { kind: 'uuid' },
  'Edm.Binary': { kind: 'blob' },
  'Edm.Date': { kind: 'date' },
};
const CLOCKED: Record<string, 'time' | 'timestamp' | 'timestamptz'> = {
  'Edm.Time': 'time',
  'Edm.TimeOfDay': 'time',
  'Edm.DateTime': 'timestamp',
  'Edm.DateTimeOffset': 'timestamptz',
};
const DEEPEST_STRUCT = 3;
const KEPT_FRACTION_DIGITS = 6;
/** What Business Central stores, and more than the other ERPs do. */
const OPEN_SCALE = 20;

export type Choice<Type = FieldFacts['type']> = Pick<FieldFacts, 'remark' | 'properties'> & { type: Type };

const count = (facet = '') => (/^\d+$/.test(facet) ? Number(facet) : undefined);

/** The column type that holds whatever a service may send for a property. */
export function columnTypeOf(schemas: Schemas, property: Property, isKey: boolean, within: string[] = []): Choice {
  const { type, ...rest } = structChoice(schemas, property, within) ?? itemChoice(schemas, property, isKey);
  return { type: property.isCollection && type.kind !== 'json' ? { kind: 'list', element: type } : type, ...rest };
}

/** A complex type has a fixed shape unless it is open, has subtypes, or holds itself. `within` are those around it. */
function structChoice(schemas: Schemas, property: Property, within: string[]): Choice | undefined {
  const complex = schemas.find('ComplexType', property.type);
  if (!complex || within.includes(complex.fullName) || within.length >= DEEPEST_STRUCT) return undefined;
  const { BaseType, OpenType } = complex.attributes;
  if (BaseType || OpenType === 'true' || schemas.descendants(complex).length > 0) return undefined;
  const members = propertiesOf(schemas, complex).map((member) => ({
    name: member.name,
    ...wordingOf(schemas, member.element, `${complex.fullName}/${member.name}`),
    ...columnTypeOf(schemas, member, false, [...within, complex.fullName]),
  }));
  return members.length > 0 && members.length <= MOST_MEMBERS ? { type: { kind: 'struct', members } } : undefined;
}

function itemChoice(schemas: Schemas, property: Property, isKey: boolean): Choice<ScalarType> {
  const { type, facets, isCollection } = property;
  const [fixed, clocked] = [FIXED[type], CLOCKED[type]];
  if (fixed) return { type: fixed };
  if (clocked) return clockedChoice(clocked, property, schemas.version, isKey);
  if (type === 'Edm.String') return { type: { kind: 'text', maxLength: count(facets.MaxLength) || undefined } };
  if (type === 'Edm.Decimal') return decimalChoice(property, schemas.version);
  if (type === 'Edm.Duration') return { type: { kind: 'text' }, remark: 'An ISO 8601 duration, like P1DT2H.' };
  if (/^Edm\.Geo/.test(type)) return { type: { kind: 'json' }, remark: `${type}, as GeoJSON.` };
  const members = membersOf(schemas, type);
  if (!members)
    return { type: { kind: isCollection ? 'json' : 'text' }, remark: `${type} in the source, kept as it is sent.` };
  const names = members.names.length ? `: ${abridged(members.names, 12)}` : '';
  return members.kind === 'enum'
    ? { type: { kind: 'text' }, remark: `The enum ${type}${names}` }
    : { type: { kind: 'json' }, remark: `${isCollection ? 'An array' : 'An object'} of type ${type}${names}` };
}

function decimalChoice({ facets }: Property, version: Version): Choice<ScalarType> {
  const precision = count(facets.Precision) || undefined;
  // v4 reads a missing scale as 0, but a service that gives no precision either does not mean it.
  const scale = count(facets.Scale ?? (version === 4 && precision ? '0' : undefined));
  const decimal = (digits: number, places: number) => ({ kind: 'decimal', precision: digits, scale: places }) as const;
  if (scale !== undefined && Math.max(precision ?? 0, scale) <= MAX_PRECISION)
    return { type: decimal(Math.max(precision ?? MAX_PRECISION, scale), scale) };
  if (precision && precision * 2 <= MAX_PRECISION && facets.Scale?.toLowerCase() !== 'floating')
    return { type: decimal(precision * 2, precision), remark: `${precision} digits, with the point anywhere.` };
  return {
    type: decimal(MAX_PRECISION, Math.min(scale ?? OPEN_SCALE, OPEN_SCALE)),
    remark: `${scale === undefined ? 'No fixed scale' : 'Over 38 digits'} in the source; a value that does not fit stops the load.`,
  };
}

function clockedChoice(
  declared: 'time' | 'timestamp' | 'timestamptz',
  { facets, owner }: Property,
  version: Version,
  isKey: boolean,
): Choice<ScalarType> {
  const { stampsAreLocal, datesHaveTimes } = vendorOf(owner);
  if (declared === 'timestamp' && facets['display-format'] === 'Date' && !datesHaveTimes)
    return { type: { kind: 'date' } };
  if (stampsAreLocal) return { type: { kind: declared === 'time' ? declared : 'timestamp' } };
  const type = { kind: declared };
  const precision = count(facets.Precision);
  // Services send seven digits without declaring them, except in v2's /Date()/, which ends at milliseconds.
  const isTicks = version === 2 && declared === 'timestamp';
  if (precision === undefined ? isTicks || isKey : precision <= KEPT_FRACTION_DIGITS) return { type };
  if (isKey) return { type: { kind: 'text' }, remark: 'Text, as two keys may differ below a microsecond.' };
  return {
    type,
    properties: { 'das.allow_lossy': true },
    remark: 'Digits below a microsecond are dropped here; the landing zone keeps them.',
  };
}
