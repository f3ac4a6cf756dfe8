import { type ColumnType, isFlat, logicalTypeOf, typeName } from '../src/model/column-type.ts';
import { uniqueNames } from '../src/model/names.ts';
import type { FieldFacts } from '../src/model/source.ts';
import { Remarked } from './yaml-text.ts';

export const asProperties = (values: Record<string, unknown>) =>
  Object.entries(values).map(([property, value]) => ({ property, value }));

/** The ODCS property for a field. `position` counts from 1 in a key of `keyLength` parts. */
export function property(facts: FieldFacts, name: string, position = 0, keyLength = 0): Remarked {
  const isTyped = !isFlat(facts.type) && { properties: { 'das.typed': true, ...facts.properties } };
  return described({ ...facts, ...isTyped }, name, {
    required: facts.required || position > 0 || undefined,
    primaryKey: position > 0 || undefined,
    primaryKeyPosition: position > 0 && keyLength > 1 ? position : undefined,
  });
}

function described(facts: FieldFacts, name: string, constraints: object = {}): Remarked {
  const { name: field, type, label, description, properties, remark } = facts;
  const { properties: members, items, ...own } = typed(type);
  return new Remarked(remark ? [remark] : [], {
    name,
    physicalName: field,
    businessName: label,
    ...own,
    ...(isFlat(type) && { items }),
    description,
    ...constraints,
    customProperties: properties && asProperties(properties),
    // What is long comes last, so that a property's settings stay by its name.
    ...(!isFlat(type) && { items }),
    properties: members,
  });
}

function typed(type: ColumnType): Record<string, object | string | undefined> {
  const logicalType = logicalTypeOf(type);
  if (type.kind === 'struct') {
    const members: FieldFacts[] = type.members;
    const names = uniqueNames(
      members.map(({ name }) => name),
      'member',
    );
    return {
      logicalType,
      physicalType: 'struct',
      properties: members.map((member, index) => described(withoutTyped(member), names[index] ?? '')),
    };
  }
  if (type.kind === 'list') {
    return isFlat(type)
      ? { logicalType, physicalType: typeName(type), items: { logicalType: logicalTypeOf(type.element) } }
      : { logicalType, physicalType: 'array', items: typed(type.element) };
  }
  const maxLength = type.kind === 'text' ? type.maxLength : undefined;
  return {
    logicalType,
    physicalType: maxLength === undefined ? typeName(type) : 'varchar',
    logicalTypeOptions: maxLength === undefined ? undefined : { maxLength },
  };
}

/** All that is inside a typed column is typed already. */
function withoutTyped({ properties: { 'das.typed': _, ...rest } = {}, ...facts }: FieldFacts): FieldFacts {
  return { ...facts, properties: Object.keys(rest).length ? rest : undefined };
}
