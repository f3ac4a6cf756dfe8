import { type ColumnType, isFlat, parseType, TYPE_NAMES } from '../model/column-type.ts';
import { didYouMean } from '../model/names.ts';
import type { OdcsProperty } from './read-column.ts';
import type { Path, YamlFile } from './yaml-file.ts';

const BY_LOGICAL_TYPE: Record<string, string> = { integer: 'bigint', number: 'double', object: 'json', map: 'json' };

/** The type of a property without `das.typed`: a scalar, a list of scalars, or JSON for all that nests deeper. */
export function readFlatType(file: YamlFile, path: Path, property: OdcsProperty): ColumnType {
  const { physicalType, logicalType = 'string', logicalTypeOptions: options, items } = property;
  if (logicalType === 'array' && /^(array|list)$/i.test(physicalType ?? 'array')) {
    const element = items && readFlatType(file, [...path, 'items'], items);
    return element && element.kind !== 'list' && element.kind !== 'json' ? { kind: 'list', element } : { kind: 'json' };
  }
  const zoned = logicalType === 'timestamp' && options?.timezone ? 'timestamptz' : undefined;
  const wide = logicalType === 'integer' && /^(u64|.128)$/.test(options?.format ?? '') ? 'hugeint' : undefined;
  const spelled = physicalType ?? zoned ?? wide ?? BY_LOGICAL_TYPE[logicalType] ?? logicalType;
  const type = parseType(spelled);
  if (type && isFlat(type)) return type;
  // Every system has its own words for nested values.
  if (['object', 'map', 'array'].includes(logicalType)) return { kind: 'json' };
  const help =
    (/^(decimal|numeric|number)/i.test(spelled) &&
      'give a precision up to 38 and a scale, as in "decimal(18,2)"; inside { } it needs the quotes') ||
    (/^(struct|list|array)|\]\[\]$/i.test(spelled) &&
      'describe it with properties or items, and set das.typed: true') ||
    didYouMean(spelled, TYPE_NAMES);
  file.report([...path, 'physicalType'], `unknown type ${spelled}`, help);
  return { kind: 'text' };
}

/** What a property under `das.typed` holds. Neither, if it is a scalar or JSON. */
export function innerProperties({
  physicalType,
  items,
  properties,
}: OdcsProperty): Pick<OdcsProperty, 'items' | 'properties'> {
  const spelled = parseType(physicalType ?? '');
  if (spelled?.kind === 'list' && !items?.properties && !items?.items)
    return { items: { name: '', ...items, physicalType: physicalType?.trim().slice(0, -2) } };
  if (spelled && spelled.kind !== 'list' && spelled.kind !== 'struct') return {};
  return items ? { items } : { properties: properties?.length ? properties : undefined };
}
