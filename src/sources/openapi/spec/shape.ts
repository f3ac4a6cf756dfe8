import { isNode, listOf, type Node, nodeOf, type Spec, textOf, Unusable } from './document.ts';

const KINDS = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'] as const;
/** How many schemas `$ref`, `allOf` and `oneOf` may bring together for one value, and how deep they may nest. */
const [MOST_PARTS, DEEPEST] = [20_000, 200];

/** A schema with `$ref`, `allOf`, `oneOf` and `anyOf` worked out, one level down only, so that recursion ends. */
export interface Shape {
  /** `any` says nothing; `scalar` and `mixed` are unions, without and with nested values. */
  kind: (typeof KINDS)[number] | 'any' | 'scalar' | 'mixed';
  nullable: boolean;
  /** Schemas, by the member's name. */
  members: Map<string, unknown>;
  required: Set<string>;
  element?: unknown;
  /** The other keywords, such as `format` and `description`. */
  keywords: Node;
}

export type ShapeOf = (schema: unknown) => Shape;

const ANY: Shape = { kind: 'any', nullable: true, members: new Map(), required: new Set(), keywords: {} };

export function shapeReader(spec?: Spec): ShapeOf {
  const known = new Map<unknown, Shape>();
  return (top) => {
    const open = new Set<Node>();
    let parts = 0;
    const read = (schema: unknown): Shape => {
      // A base type may list its subtypes, each of which takes the base in again.
      if (!isNode(schema) || open.has(schema)) return ANY;
      if (++parts > MOST_PARTS || open.size > DEEPEST)
        throw new Unusable(`one of its schemas has more than ${MOST_PARTS} parts, or ${DEEPEST} levels of them`);
      open.add(schema);
      const inherited = [
        ...(typeof schema.$ref === 'string' ? [spec?.target(schema.$ref)] : []),
        ...listOf(schema.allOf),
      ];
      // Converters from 2.0 leave a union under the `items` of something that is no array.
      const { items, ...rest } = schema;
      const strayUnion = schema.type === undefined && isNode(items) && (items.anyOf ?? items.oneOf);
      const unions = [schema.oneOf, schema.anyOf, strayUnion].map(listOf).filter((union) => union.length > 0);
      const shape = [
        ...inherited.map(read),
        ...unions.map((union) => union.map(read).reduce(either)),
        own(strayUnion ? rest : schema),
      ].reduce(both);
      open.delete(schema);
      return schema.nullable === true || schema['x-nullable'] === true ? { ...shape, nullable: true } : shape;
    };
    const identity = isNode(top) && Object.keys(top).length === 1 ? (top.$ref ?? top) : top;
    const shape = known.get(identity) ?? read(top);
    known.set(identity, shape);
    return shape;
  };
}

function own({ type, properties, required, items, ...keywords }: Node): Shape {
  const values = 'const' in keywords ? [keywords.const] : listOf(keywords.enum);
  const implied = properties
    ? ['object']
    : items
      ? ['array']
      : values.map((value) => (value === null ? 'null' : typeof value));
  const named = type === undefined ? implied : [type].flat().map((name) => String(name).toLowerCase());
  const kinds = KINDS.filter((kind) => named.includes(kind));
  return {
    kind: kinds.length ? (kinds as Shape['kind'][]).reduce(eitherKind) : 'any',
    nullable: kinds.length === 0 || kinds.includes('null'),
    members: new Map(Object.entries(nodeOf(properties))),
    required: new Set(listOf(required).map(String)),
    element: items,
    keywords: values.length ? { ...keywords, enum: values } : keywords,
  };
}

/** The later one is the more particular. */
function both(first: Shape, later: Shape): Shape {
  return {
    kind: later.kind === 'any' ? first.kind : later.kind,
    nullable: later.kind === 'any' ? first.nullable : later.nullable || (first.kind !== 'any' && first.nullable),
    ...joined(first, later, 'allOf'),
    required: new Set([...first.required, ...later.required]),
    keywords: { ...first.keywords, ...later.keywords },
  };
}

function either(one: Shape, other: Shape): Shape {
  if (one.kind === 'null' || other.kind === 'null') return { ...(one.kind === 'null' ? other : one), nullable: true };
  const shared = Object.entries(one.keywords).filter(([name, value]) => other.keywords[name] === value);
  return {
    kind: eitherKind(one.kind, other.kind),
    nullable: one.nullable || other.nullable,
    ...joined(one, other, 'anyOf'),
    required: new Set([...one.required].filter((name) => other.required.has(name))),
    keywords: { description: textOf(one.keywords.description), ...Object.fromEntries(shared) },
  };
}

function eitherKind(one: Shape['kind'], other: Shape['kind']): Shape['kind'] {
  if (one === other || other === 'null') return one;
  const areAmong = (...kinds: Shape['kind'][]) => kinds.includes(one) && kinds.includes(other);
  if (areAmong('integer', 'number')) return 'number';
  if (one === 'any' || other === 'any') return 'any';
  return areAmong('string', 'integer', 'number', 'boolean', 'scalar') ? 'scalar' : 'mixed';
}

function joined(one: Shape, other: Shape, keyword: 'allOf' | 'anyOf'): Pick<Shape, 'members' | 'element'> {
  const join = (a: unknown, b: unknown) =>
    a === undefined || a === b ? b : b === undefined ? a : { [keyword]: [a, b] };
  const members = new Map(one.members);
  for (const [name, schema] of other.members) members.set(name, join(members.get(name), schema));
  return { members, element: join(one.element, other.element) };
}
