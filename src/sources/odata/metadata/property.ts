import { failure } from '../../../model/problem.ts';
import { children, type Element, nameOf } from '../../http/xml-element.ts';
import type { Definition, Schemas } from './schemas.ts';

export interface Property {
  name: string;
  /** `Edm.String` and the like, or the full name of an enum or complex type. For a collection, that of its items. */
  type: string;
  isCollection: boolean;
  /** Its own attributes, over those of its type definition. */
  facets: Element['attributes'];
  element: Element;
  owner: Definition;
}

/** `Collection(Shop.Line)` as `Shop.Line`. */
function itemType(type = ''): string {
  return type.replace(/^Collection\((.*)\)$/, '$1');
}

/** The structural properties that a type declares itself. A stream is left out, as no response holds its value. */
export function propertiesOf(schemas: Schemas, owner: Definition): Property[] {
  return children(owner, 'Property')
    .map((element): Property => {
      const { Name: name, Type: declared } = element.attributes;
      if (!name || !declared)
        throw failure('sourceFailed', `in $metadata, a property of ${owner.fullName} has no ${name ? 'type' : 'name'}`);
      const item = itemType(declared);
      const definition = schemas.find('TypeDefinition', item)?.attributes;
      // Before v4, the prefix of a primitive type may be left out.
      const type = definition?.UnderlyingType ?? (item.includes('.') ? schemas.fullName(item) : `Edm.${item}`);
      const facets = { ...definition, ...element.attributes };
      return { name, type, isCollection: item !== declared, facets, element, owner };
    })
    .filter(({ type }) => type !== 'Edm.Stream');
}

/** The names of an enum's members or of a complex type's properties. Undefined for any other type. */
export function membersOf(schemas: Schemas, type: string): { kind: 'enum' | 'complex'; names: string[] } | undefined {
  const enumeration = schemas.find('EnumType', type);
  if (enumeration) return { kind: 'enum', names: children(enumeration, 'Member').map(nameOf) };
  const complex = schemas.find('ComplexType', type);
  return complex && { kind: 'complex', names: children(complex, 'Property').map(nameOf) };
}
