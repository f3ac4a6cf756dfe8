import { distance } from 'fastest-levenshtein';
import { type ColumnType, isDated, isNumeric, parseType, TYPE_NAMES, typeName } from '../model/column-type.ts';
import type { Column, Reading } from '../model/contract.ts';
import { parseDatePattern } from '../model/date-pattern.ts';
import { didYouMean, RESERVED_COLUMNS } from '../model/names.ts';
import { DasProperties, type HasProperties } from './custom-properties.ts';
import { type Options, readLimits } from './read-limits.ts';
import * as validators from './validators.ts';
import type { Path, YamlFile } from './yaml-file.ts';

export interface OdcsProperty extends HasProperties {
  name: string;
  physicalName?: string | number;
  logicalType?: string;
  physicalType?: string;
  required?: boolean;
  primaryKey?: boolean;
  primaryKeyPosition?: number;
  classification?: string;
  logicalTypeOptions?: Options;
  items?: OdcsProperty;
  properties?: OdcsProperty[];
}

const KEYS_READ = [
  'physicalName',
  'logicalType',
  'physicalType',
  'required',
  'primaryKey',
  'logicalTypeOptions',
  'customProperties',
  'classification',
];
const BY_LOGICAL_TYPE: Record<string, string> = { integer: 'bigint', number: 'double', object: 'json', map: 'json' };

/** Keys that das does not use are tolerated, but not a slip that would quietly switch off one that it does. */
export function reportSlips(file: YamlFile, path: Path, owner: object, known: string[]): void {
  for (const key of Object.keys(owner).filter((name) => !known.includes(name))) {
    const meant = known.find((name) => distance(name.toLowerCase(), key.toLowerCase()) <= (name.length > 6 ? 2 : 1));
    if (key.startsWith('das.')) {
      file.report(
        [...path, key],
        `${key} is not under customProperties`,
        `write customProperties: [{ property: ${key}, value: ... }]`,
      );
    } else if (meant) {
      file.report([...path, key], `unknown key ${key}`, `did you mean ${meant}?`);
    }
  }
}

export function readColumn(file: YamlFile, path: Path, property: OdcsProperty): Column {
  reportSlips(file, path, property, KEYS_READ);
  refuseNestedSettings(file, path, property);
  const { name, logicalTypeOptions: options = {} } = property;
  // The generated SQL names its own columns like #seq.
  if (RESERVED_COLUMNS.includes(name.toLowerCase()) || /^#[a-z]/i.test(name)) {
    file.report(
      path,
      `the column name ${name} is das's own`,
      `rename it, and keep physicalName: ${name.startsWith('#') ? JSON.stringify(name) : name}`,
    );
  }
  const das = new DasProperties(file, validators.columnProperties, [path, property]);
  const type = readType(file, path, property);
  const itemOptions = property.items?.logicalTypeOptions;
  const masked = das.get<boolean>('das.mask') ?? false;
  const physicalName =
    property.physicalName === undefined ? undefined : file.spelling([...path, 'physicalName'], property.physicalName);
  const { field, steps } = locateField(das, physicalName, name);
  if (masked && (type.kind !== 'text' || (type.maxLength ?? 64) < 64 || steps.length > 0)) {
    das.report('das.mask', `${name} is masked, so it must be a whole field of type varchar`, 'a mask is 64 hex digits');
  }
  return {
    name,
    fields: [field, ...das.list('das.aliases')],
    path: steps,
    type,
    required: Boolean(property.required || property.primaryKey),
    limits: {
      ...readLimits(file, [...path, 'logicalTypeOptions'], options, type),
      ...(itemOptions &&
        type.kind === 'list' && {
          items: readLimits(file, [...path, 'items', 'logicalTypeOptions'], itemOptions, type.element),
        }),
    },
    reading: readReading(das, type, { ...itemOptions, ...options }),
    sparse: das.get<boolean>('das.sparse') ?? false,
    masked,
    classified: isClassified(property),
    place: file.place(path),
  };
}

function isClassified({ classification, items, properties = [] }: OdcsProperty): boolean {
  return Boolean(classification) || [items ?? [], properties].flat().some(isClassified);
}

/** They would have no effect, and a mask that has none is a leak. */
function refuseNestedSettings(file: YamlFile, path: Path, { items, properties }: OdcsProperty): void {
  const nested = (Array.isArray(properties) ? properties : []).map((inner, index) => ({
    inner,
    at: [...path, 'properties', index],
  }));
  for (const { inner, at } of items ? [...nested, { inner: items, at: [...path, 'items'] }] : nested) {
    const setting = inner.customProperties?.find(({ property }) => property.startsWith('das.'));
    if (setting) file.report(at, `${setting.property} is set inside a column`, 'set it on the column itself');
    refuseNestedSettings(file, at, inner);
  }
}

function readType(file: YamlFile, path: Path, property: OdcsProperty): ColumnType {
  const { physicalType, logicalType = 'string', logicalTypeOptions: options, items } = property;
  if (logicalType === 'array' && /^(array|list)$/i.test(physicalType ?? 'array')) {
    const element = items && readType(file, [...path, 'items'], items);
    return element && element.kind !== 'list' && element.kind !== 'json' ? { kind: 'list', element } : { kind: 'json' };
  }
  const zoned = logicalType === 'timestamp' && options?.timezone ? 'timestamptz' : undefined;
  const wide = logicalType === 'integer' && /^(u64|.128)$/.test(options?.format ?? '') ? 'hugeint' : undefined;
  const spelled = physicalType ?? zoned ?? wide ?? BY_LOGICAL_TYPE[logicalType] ?? logicalType;
  const type = parseType(spelled);
  if (type) return type;
  // Every system has its own words for nested values.
  if (['object', 'map', 'array'].includes(logicalType)) return { kind: 'json' };
  const help = /^(decimal|numeric|number)/i.test(spelled)
    ? 'give a precision up to 38 and a scale, as in "decimal(18,2)"; inside { } it needs the quotes'
    : didYouMean(spelled, TYPE_NAMES);
  file.report([...path, 'physicalType'], `unknown type ${spelled}`, help);
  return { kind: 'text' };
}

/** `das.path` starts at the record, or inside `physicalName` where that names another field. */
function locateField(das: DasProperties, physicalName: string | undefined, name: string) {
  const path = das.text('das.path')?.replace(/^\$\.?/, '');
  if (path === undefined) return { field: physicalName ?? name, steps: [] };
  const steps = [...path.matchAll(/"([^"]*)"|[^.[\]"]+/g)].map(([whole, quoted]) => quoted ?? whole);
  const [first = name, ...rest] = steps;
  const inside = physicalName !== undefined && ![first, path].includes(physicalName);
  return inside ? { field: physicalName, steps } : { field: first, steps: rest };
}

function readReading(das: DasProperties, type: ColumnType, options: Options): Reading {
  const scalar = type.kind === 'list' ? type.element : type;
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
  const decimalMark = das.get<'.' | ','>('das.decimal_mark');
  if (decimalMark && !isNumeric(scalar)) {
    das.report('das.decimal_mark', `das.decimal_mark is for numbers, not ${typeName(type)}`);
  }
  const formats = declared.length === 0 && options.format ? [options.format] : declared;
  return {
    formats: temporal ? formats.flatMap((text) => pattern(text) ?? []) : [],
    decimalMark,
    nullValues: das.list('das.null_values'),
    trim: das.get<boolean>('das.trim'),
    allowLossy: das.get<boolean>('das.allow_lossy') ?? false,
    defaultTimezone: options.defaultTimezone,
  };
}
