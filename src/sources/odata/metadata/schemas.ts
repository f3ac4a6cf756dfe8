import { failure, messageOf } from '../../../model/problem.ts';
import { child, children, type Element, nameOf, parseElements } from '../../http/xml-element.ts';

export type Version = 2 | 3 | 4;

/** A named child of a schema: a type, an association or a container. */
export interface Definition extends Element {
  /** With its namespace, never an alias. */
  fullName: string;
}

const DEEPEST_INHERITANCE = 100;

/** The schemas of one `$metadata` document, looked up by any spelling of a name. */
export class Schemas {
  readonly version: Version;
  readonly containers: Definition[];
  readonly #namespaces = new Map<string, string>();
  readonly #definitions = new Map<string, Definition>();
  readonly #annotations = new Map<string, Element[]>();
  readonly #derived: Map<Definition | undefined, Definition[]> = new Map();

  /** `where` names the document in errors. */
  constructor(bytes: Uint8Array, where: string) {
    const edmx = readEdmx(bytes, where);
    const services = child(edmx, 'DataServices');
    const { DataServiceVersion = '', MaxDataServiceVersion = '' } = services?.attributes ?? {};
    const isThird = [DataServiceVersion, MaxDataServiceVersion].some((version) => version.startsWith('3'));
    this.version = edmx.attributes.Version?.startsWith('4') ? 4 : isThird ? 3 : 2;

    const schemas = children(services, 'Schema');
    const aliased = [...children(edmx, 'Reference'), ...schemas].flatMap((parent) =>
      parent.children.filter(({ name }) => name === 'Include' || name === 'Using'),
    );
    for (const { attributes } of [...aliased, ...schemas]) {
      if (attributes.Alias && attributes.Namespace) this.#namespaces.set(attributes.Alias, attributes.Namespace);
    }
    const definitions = schemas.flatMap(({ attributes, children: members }) =>
      members.filter(nameOf).map((member) => ({ ...member, fullName: `${attributes.Namespace}.${nameOf(member)}` })),
    );
    this.containers = definitions.filter(({ name }) => name === 'EntityContainer');
    for (const definition of definitions)
      this.#definitions.set(`${definition.name} ${definition.fullName}`, definition);
    for (const type of definitions.filter(({ attributes }) => attributes.BaseType)) {
      append(this.#derived, this.find(type.name, type.attributes.BaseType), [type]);
    }
    for (const group of schemas.flatMap((schema) => children(schema, 'Annotations'))) {
      const [head = '', ...rest] = (group.attributes.Target ?? '').split('/');
      if (!group.attributes.Qualifier)
        append(this.#annotations, [this.fullName(head), ...rest].join('/'), group.children);
    }
  }

  fullName(name: string): string {
    const dot = name.lastIndexOf('.');
    const namespace = this.#namespaces.get(name.slice(0, dot));
    return namespace ? namespace + name.slice(dot) : name;
  }

  /** `kind` is the element's name, such as `EntityType`. */
  find(kind: string, name = ''): Definition | undefined {
    return this.#definitions.get(`${kind} ${this.fullName(name)}`);
  }

  /** A type's bases, the furthest first, and then the type itself. */
  lineage(type: Definition): Definition[] {
    const lineage = [type];
    for (let base = type.attributes.BaseType; base !== undefined; base = lineage[0]?.attributes.BaseType) {
      const found = this.find(type.name, base);
      if (!found) throw failure('sourceFailed', `$metadata does not define ${base}, the base of ${type.fullName}`);
      if (lineage.unshift(found) > DEEPEST_INHERITANCE)
        throw failure('sourceFailed', `in $metadata, the bases of ${type.fullName} never end`);
    }
    return lineage;
  }

  descendants(type: Definition): Definition[] {
    const family = new Set([type]);
    for (const member of family) for (const derived of this.#derived.get(member) ?? []) family.add(derived);
    return [...family].slice(1);
  }

  /** The text of an annotation that is inside the element or aimed at its `target`. Vocabularies differ in prefix only. */
  annotation(element: Element, target: string, term: string): string | undefined {
    const found = [...element.children, ...(this.#annotations.get(target) ?? [])].find(
      ({ attributes }) => attributes.Term?.endsWith(`.${term}`) && !attributes.Qualifier,
    );
    return found?.attributes.String ?? child(found, 'String')?.text;
  }
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, items: Item[]): void {
  lists.set(key, [...(lists.get(key) ?? []), ...items]);
}

function readEdmx(bytes: Uint8Array, where: string): Element {
  const refuse = (cause: string) =>
    failure('sourceFailed', `${where} is not OData $metadata in XML: ${cause}`, {
      help: "check that it is the service root's $metadata, whole, and not a login page",
    });
  let root: Element | undefined;
  try {
    root = parseElements(bytes);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  if (root?.name !== 'Edmx') throw refuse(root ? `it starts with <${root.name}>` : 'it holds no element');
  return root;
}
