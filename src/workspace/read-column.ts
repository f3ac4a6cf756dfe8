import { type ColumnType, MAX_NESTING, typeName } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { pathSteps } from '../model/json.ts';
import { RESERVED_COLUMNS } from '../model/names.ts';
import type { Nesting } from '../model/nested.ts';
import { DasProperties, type HasProperties } from './custom-properties.ts';
import { type Options, readLimits } from './read-limits.ts';
import { readReading, readSettings, type Settings } from './read-reading.ts';
import { innerProperties, readFlatType } from './read-type.ts';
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
  description?: unknown;
  logicalTypeOptions?: Options;
  items?: OdcsProperty;
  properties?: OdcsProperty[];
}

/** What a nested property takes from those around it. */
interface Outer {
  depth: number;
  settings: Settings;
  classified: boolean;
}

export function readColumn(file: YamlFile, path: Path, property: OdcsProperty): Column {
  const { name } = property;
  // The generated SQL names its own columns like #seq.
  if (RESERVED_COLUMNS.includes(name.toLowerCase()) || /^#[a-z]/i.test(name)) {
    file.report(
      path,
      `the column name ${name} is das's own`,
      `rename it, and keep physicalName: ${name.startsWith('#') ? JSON.stringify(name) : name}`,
    );
  }
  return readProperty(file, path, property);
}

function readProperty(file: YamlFile, path: Path, property: OdcsProperty, outer?: Outer): Column {
  const { name, logicalTypeOptions: options = {} } = property;
  const das = new DasProperties(file, validators.columnProperties, [path, property]);
  const table = das.text('das.child_table');
  const isTyped = outer !== undefined || table !== undefined || das.get<boolean>('das.typed');
  const itemOptions = property.items?.logicalTypeOptions;
  const classified = Boolean(outer?.classified || property.classification);
  const { members, item } = isTyped
    ? readParts(file, path, property, {
        depth: (outer?.depth ?? 0) + 1,
        settings: readSettings(das, options, outer?.settings),
        classified,
      })
    : {};
  if (!members && !item) refuseNestedSettings(file, path, property);
  const type: ColumnType =
    (members && { kind: 'struct', members: members.map((member) => ({ name: member.name, type: member.type })) }) ??
    (item && { kind: 'list', element: item.type }) ??
    readFlatType(file, path, property);
  if (table !== undefined && !item)
    das.report('das.child_table', `${name} has no items to make a child table of`, 'describe them under items');
  else if (das.get('das.typed') && !members && !item)
    das.report('das.typed', `das.typed is for an object with properties or an array with items, not ${typeName(type)}`);
  if (table === undefined && das.get('das.hash_exclude'))
    das.report('das.hash_exclude', 'on a property, das.hash_exclude is for a child table', 'set it on the contract');
  if ((members ?? item) && !outer && property.primaryKey)
    file.report(
      [...path, 'primaryKey'],
      `${name} is nested, and cannot be part of the key`,
      'read the values that identify a row with das.path',
    );
  // An item that is null would be a row without its required columns.
  if (table !== undefined && item?.members?.some(({ required }) => required)) item.required = true;

  const masked = das.get<boolean>('das.mask') ?? false;
  const physicalName =
    property.physicalName === undefined ? undefined : file.spelling([...path, 'physicalName'], property.physicalName);
  const { field, steps } = locateField(das, physicalName, name);
  if (masked && (outer || type.kind !== 'text' || (type.maxLength ?? 64) < 64 || steps.length > 0)) {
    das.report('das.mask', `${name} is masked, so it must be a whole field of type varchar`, 'a mask is 64 hex digits');
  }
  return {
    name,
    description: typeof property.description === 'string' ? property.description : undefined,
    fields: [field, ...das.list('das.aliases')],
    path: steps,
    type,
    required: Boolean(property.required || property.primaryKey),
    limits: {
      ...readLimits(file, [...path, 'logicalTypeOptions'], options, type),
      ...(itemOptions &&
        !item &&
        type.kind === 'list' && {
          items: readLimits(file, [...path, 'items', 'logicalTypeOptions'], itemOptions, type.element),
        }),
    },
    reading: readReading(das, type, { ...itemOptions, ...options }, outer?.settings),
    sparse: das.get<boolean>('das.sparse') ?? false,
    masked,
    classified: classified || isClassified(property),
    place: file.place(path),
    ...(members && { members }),
    ...(item && { item }),
    ...(table !== undefined && { split: { table, hashExclude: das.list('das.hash_exclude') } }),
  };
}

function readParts(file: YamlFile, path: Path, property: OdcsProperty, outer: Outer): Nesting {
  const { items, properties } = innerProperties(property);
  if (!items && !properties) return {};
  if (outer.depth > MAX_NESTING) {
    file.report(path, `objects and arrays nest more than ${MAX_NESTING} deep`, 'set physicalType: json here');
    return {};
  }
  if (items) {
    // An item is no field of anything, so its das.path starts inside it.
    const item = { ...items, name: items.name || 'value', physicalName: '' };
    return { item: readProperty(file, [...path, 'items'], item, outer) };
  }
  const [seen, required] = [new Set<string>(), property.logicalTypeOptions?.required ?? []];
  const members = properties?.flatMap((inner, index) => {
    const at = [...path, 'properties', index];
    // The contract's schema leaves what is inside a JSON column unchecked.
    const asContract = { apiVersion: 'v3.1.0', schema: [{ name: property.name, properties: [inner] }] };
    if (!file.conforms(validators.contract, asContract, (steps) => [...at, ...steps.slice(4)])) return [];
    if (seen.has(inner.name.toLowerCase()))
      file.report(at, `two properties of ${property.name} are named ${inner.name}`);
    seen.add(inner.name.toLowerCase());
    const member = readProperty(file, at, inner, outer);
    return {
      ...member,
      required: member.required || [member.name, member.fields[0]].some((name) => required.includes(name)),
    };
  });
  return { members };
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
    if (setting)
      file.report(
        at,
        `${setting.property} is set inside a column`,
        'set it on the column itself, or set das.typed: true there',
      );
    refuseNestedSettings(file, at, inner);
  }
}

/** `das.path` starts at the record, or inside `physicalName` where that names another field. */
function locateField(das: DasProperties, physicalName: string | undefined, name: string) {
  const path = das.text('das.path');
  if (path === undefined) return { field: physicalName ?? name, steps: [] };
  const steps = pathSteps(path);
  if (/\[\*?\]./.test(path.replace(/"[^"]*"/g, '')))
    das.report(
      'das.path',
      'das.path leads to one value, not into every item',
      'give a position, or use das.child_table',
    );
  const [first = name, ...rest] = steps;
  const inside = physicalName !== undefined && ![first, path.replace(/^\$\./, '')].includes(physicalName);
  return inside ? { field: physicalName, steps } : { field: first, steps: rest };
}
