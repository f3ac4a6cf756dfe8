import type { Attributes } from './xml-parser.ts';

/** Namespaces by their prefix. The default one has the empty prefix. */
export type Scope = ReadonlyMap<string, string>;

export interface Name {
  prefix: string;
  local: string;
  /** Empty for no namespace. */
  uri: string;
}

export const XSI = 'http://www.w3.org/2001/XMLSchema-instance';
/** Exports often use `xsi` and forget to declare it. */
export const OUTERMOST_SCOPE: Scope = new Map([
  ['xml', 'http://www.w3.org/XML/1998/namespace'],
  ['xsi', XSI],
]);

export const isDeclaration = (attribute: string) => attribute === 'xmlns' || attribute.startsWith('xmlns:');

export function scopeInside(around: Scope, attributes: Attributes): Scope {
  let scope: Map<string, string> | undefined;
  for (const name in attributes) {
    if (!isDeclaration(name)) continue;
    scope ??= new Map(around);
    scope.set(name.slice('xmlns:'.length), attributes[name] ?? '');
  }
  return scope ?? around;
}

/** `unprefixed` is the namespace of a name with no prefix, which for an attribute is none. */
export function resolveName(written: string, scope: Scope, unprefixed = scope.get('') ?? ''): Name {
  const colon = written.indexOf(':');
  if (colon < 0) return { prefix: '', local: written, uri: unprefixed };
  const prefix = written.slice(0, colon);
  return { prefix, local: written.slice(colon + 1), uri: scope.get(prefix) ?? prefix };
}

/**
 * Names fields so that the file's choice of prefixes does not matter. A name in its parent's namespace, or in none, has
 * no prefix. Any other has the one that the contract gives its namespace, or else the first that the file gave it.
 */
export class FieldNames {
  /** The namespaces that names were given a prefix for, and that the contract does not bind. */
  readonly unbound = new Map<string, string>();
  readonly #prefixes: Map<string, string>;

  constructor(namespaces: Record<string, string> = {}) {
    this.#prefixes = new Map(Object.entries(namespaces).map(([prefix, uri]) => [uri, prefix]));
  }

  of({ prefix, local, uri }: Name, parentUri: string): string {
    if (uri === parentUri || uri === '') return local;
    let chosen = this.#prefixes.get(uri);
    if (chosen === undefined) {
      const taken = new Set(this.#prefixes.values());
      chosen = prefix || 'ns';
      for (let number = 2; taken.has(chosen); number++) chosen = `${prefix || 'ns'}${number}`;
      this.#prefixes.set(uri, chosen);
      if (uri !== prefix) this.unbound.set(chosen, uri);
    }
    return `${chosen}:${local}`;
  }
}
