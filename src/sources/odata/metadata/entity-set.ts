import type { Contract } from '../../../model/contract.ts';
import { didYouMean } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import { child, children, type Element, nameOf } from '../../http/xml-element.ts';
import { type Property, propertiesOf } from './property.ts';
import type { Definition, Schemas } from './schemas.ts';

export interface EntitySet {
  /** As a URL names it. */
  name: string;
  element: Element;
  container: Definition;
}

/** What the entities of a set hold. */
export interface Entity {
  type: Definition;
  /** Inherited ones first. */
  properties: Property[];
  /** The properties that only the entities of some derived type have. */
  derived: Property[];
  hasSubtypes: boolean;
  navigations: Element[];
  /** Empty unless each part of the key is one of `properties`. */
  key: Property[];
}

export function entitySets({ containers }: Schemas): EntitySet[] {
  const usual = containers.find(({ attributes }) => attributes.IsDefaultEntityContainer === 'true');
  return containers.flatMap((container) =>
    children(container, 'EntitySet').map((element) => {
      const prefix = usual && container !== usual ? `${nameOf(container)}.` : '';
      return { name: prefix + nameOf(element), element, container };
    }),
  );
}

/** Throws where `$metadata` is at fault, which concerns this set alone. */
export function entityOf(schemas: Schemas, { element }: EntitySet): Entity {
  const type = schemas.find('EntityType', element.attributes.EntityType);
  if (!type) {
    throw failure('sourceFailed', `$metadata does not define the entity type ${element.attributes.EntityType}`, {
      help: 'das does not follow references to other documents',
    });
  }
  const lineage = schemas.lineage(type);
  const subtypes = schemas.descendants(type);
  const declared = lineage.flatMap((owner) => propertiesOf(schemas, owner));
  // A type may declare an inherited property again, to narrow it.
  const byName = new Map(declared.map((property) => [property.name, property]));
  const keyElement = lineage.map((owner) => child(owner, 'Key')).findLast(Boolean);
  const key = children(keyElement, 'PropertyRef').map((part) => byName.get(nameOf(part)));
  return {
    type,
    properties: [...byName.values()],
    derived: subtypes.flatMap((owner) => propertiesOf(schemas, owner)).filter(({ name }) => !byName.has(name)),
    hasSubtypes: subtypes.length > 0,
    navigations: lineage.flatMap((owner) => children(owner, 'NavigationProperty')),
    key: key.every((part) => part !== undefined) ? key : [],
  };
}

/** A contract's entity set may follow a path, as in `companies(1)/customers`. */
function splitPath({ specRef, physicalName }: Contract): [parents: string[], name: string] {
  const steps = (specRef.entity_set ?? physicalName).split('/');
  return [steps.slice(0, -1), steps.at(-1) ?? ''];
}

/** The exact spelling is preferred to another case. */
export function findSet(contract: Contract, sets: EntitySet[]): EntitySet | undefined {
  const [, wanted] = splitPath(contract);
  return (
    sets.find(({ name }) => name === wanted) ?? sets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())
  );
}

/** The contract's set, and its path below the service root. */
export function locateSet(contract: Contract, sets: EntitySet[]): { set: EntitySet; path: string } {
  const [parents, wanted] = splitPath(contract);
  const set = findSet(contract, sets);
  if (set)
    return {
      set,
      path: [...parents, set.name]
        .map(encodeURIComponent)
        .join('/')
        .replace(/%3D|%2C/g, decodeURIComponent),
    };
  throw failure('sourceFailed', `the service has no entity set ${wanted}`, {
    place: contract.file,
    help: didYouMean(
      wanted,
      sets.map(({ name }) => name),
    ),
  });
}
