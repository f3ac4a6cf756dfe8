import type { ResourceFacts } from '../../../model/source.ts';
import { child, children, type Element, nameOf } from '../../http/xml-element.ts';
import type { Entity, EntitySet } from './entity-set.ts';
import type { Schemas } from './schemas.ts';

type Reference = ResourceFacts['references'][number];

/** The referential constraints that lead from a set to another, or to itself. */
export function referencesOf(schemas: Schemas, set: EntitySet, entity: Entity, sets: EntitySet[]): Reference[] {
  const all = [...byAssociation(schemas, set), ...byNavigation(schemas, set, entity, sets)];
  return [...new Map(all.map((reference) => [JSON.stringify(reference), reference])).values()];
}

/** v2 and v3 */
function byAssociation(schemas: Schemas, { container, element }: EntitySet): Reference[] {
  return children(container, 'AssociationSet').flatMap((associationSet) => {
    const constraint = child(
      schemas.find('Association', associationSet.attributes.Association),
      'ReferentialConstraint',
    );
    const [dependent, principal] = [child(constraint, 'Dependent'), child(constraint, 'Principal')];
    const setOf = (end?: Element) =>
      end &&
      associationSet.children.find(({ attributes }) => attributes.Role === end.attributes.Role)?.attributes.EntitySet;
    const fieldsOf = (end?: Element) => children(end, 'PropertyRef').map(nameOf);
    const resource = setOf(principal);
    if (resource === undefined || setOf(dependent) !== nameOf(element)) return [];
    return { fields: fieldsOf(dependent), resource, targetFields: fieldsOf(principal) };
  });
}

/** v4 */
function byNavigation(schemas: Schemas, set: EntitySet, { navigations, key }: Entity, sets: EntitySet[]): Reference[] {
  const bindings = children(set.element, 'NavigationPropertyBinding');
  const onlySetOf = (type = '') => {
    const [only, another] = sets.filter(
      ({ element }) => schemas.fullName(element.attributes.EntityType ?? '') === schemas.fullName(type),
    );
    return another ? undefined : only?.name;
  };
  return navigations.flatMap((navigation) => {
    const { Name, Type, ContainsTarget } = navigation.attributes;
    const pairs = children(navigation, 'ReferentialConstraint').map(({ attributes }) => attributes);
    const fields = pairs.map(({ Property = '' }) => Property);
    // Business Central also puts constraints on the way from a parent's key to its children, which is no foreign key.
    const leadsToChildren =
      Type?.startsWith('Collection(') ||
      (ContainsTarget === 'true' && fields.every((field) => key.some(({ name }) => name === field)));
    if (pairs.length === 0 || leadsToChildren) return [];
    const bound = bindings.find(({ attributes }) => attributes.Path === Name)?.attributes.Target;
    const resource = bound?.split('/').at(-1) ?? onlySetOf(Type);
    if (resource === undefined) return [];
    return { fields, resource, targetFields: pairs.map(({ ReferencedProperty = '' }) => ReferencedProperty) };
  });
}
