import { typeName } from '../../model/column-type.ts';
import { cursorCandidates } from '../../model/cursor-candidates.ts';
import type { FieldFacts, ResourceFacts } from '../../model/source.ts';
import { nameOf } from '../http/xml-element.ts';
import { columnTypeOf } from './column-types.ts';
import { TYPE_FIELD } from './control-information.ts';
import { type Entity, type EntitySet, entityOf } from './metadata/entity-set.ts';
import type { Property } from './metadata/property.ts';
import { referencesOf } from './metadata/references.ts';
import type { Schemas } from './metadata/schemas.ts';
import { wordingOf } from './metadata/wording.ts';

const SPARSE = { 'das.sparse': true };

export function describeSet(schemas: Schemas, set: EntitySet, sets: EntitySet[]): ResourceFacts {
  const entity = entityOf(schemas, set);
  const own = entity.properties.map((property) => ownField(schemas, property, entity));
  const isFilterable = (field: string) =>
    entity.properties.some(({ name, facets }) => name === field && facets.filterable !== 'false');
  const ofSet = wordingOf(schemas, set.element, `${set.container.fullName}/${nameOf(set.element)}`);
  const ofType = wordingOf(schemas, entity.type, entity.type.fullName);
  return {
    kind: 'table',
    specRef: { entity_set: set.name },
    label: ofSet.label ?? ofType.label,
    description: ofSet.description ?? ofType.description,
    fields: [...own, ...derivedFields(schemas, entity)],
    key: entity.key.map(({ name }) => name),
    references: referencesOf(schemas, set, entity, sets),
    cursorCandidates: cursorCandidates(own).filter(isFilterable),
    notices: noticesOn(set),
  };
}

function fieldOf(schemas: Schemas, property: Property, isKey: boolean): FieldFacts {
  const { name, element, owner } = property;
  const wording = wordingOf(schemas, element, `${owner.fullName}/${name}`);
  return { name, ...wording, ...columnTypeOf(schemas, property, isKey) };
}

/** Only the key is required: SAP sends null for an initial date that it declares `Nullable="false"`, and others do too. */
function ownField(schemas: Schemas, property: Property, { key }: Entity): FieldFacts {
  const isKey = key.includes(property);
  const field = fieldOf(schemas, property, isKey);
  const isUnsent = !isKey && property.facets.visible === 'false';
  return isUnsent ? { ...field, properties: { ...field.properties, ...SPARSE } } : field;
}

/** A set holds entities of derived types too. Where two of those type one name differently, text holds both. */
function derivedFields(schemas: Schemas, { derived, hasSubtypes }: Entity): FieldFacts[] {
  const fields = new Map<string, FieldFacts>();
  for (const property of derived) {
    const field = fieldOf(schemas, property, false);
    const earlier = fields.get(field.name);
    if (!earlier) {
      const remark = `From ${nameOf(property.owner)}. ${field.remark ?? ''}`.trim();
      fields.set(field.name, { ...field, remark, properties: { ...field.properties, ...SPARSE } });
    } else if (JSON.stringify(earlier.type) !== JSON.stringify(field.type)) {
      const remark = `Its type differs among derived types (${typeName(field.type)} in ${nameOf(property.owner)}), so it is kept as text.`;
      fields.set(field.name, { name: field.name, type: { kind: 'text' }, remark, properties: SPARSE });
    }
  }
  const typeField: FieldFacts = {
    name: TYPE_FIELD,
    type: { kind: 'text' },
    properties: SPARSE,
    remark: "The entity's type. A service may leave it out where that is the set's own.",
  };
  return hasSubtypes ? [typeField, ...fields.values()] : [];
}

function noticesOn({ element: { attributes } }: EntitySet): string[] {
  return [
    ...(attributes['requires-filter'] === 'true' ? ['the service reads it only with a filter: set das.filter'] : []),
    ...(attributes.addressable === 'false'
      ? ["the service may give it only through its parent: set expand in that contract's das.spec_ref"]
      : []),
  ];
}
